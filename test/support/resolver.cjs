/** Finds the `.ts` file behind a `.js` import, and a package that exports only an ES module. */
module.exports = (path, options) => {
  try {
    return options.defaultResolver(path, options);
  } catch {
    const source = path.startsWith('.') ? path.replace(/\.js$/, '.ts') : path;
    return options.defaultResolver(source, { ...options, conditions: ['import', 'node', 'default'] });
  }
};
