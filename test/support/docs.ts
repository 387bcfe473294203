import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from './cli.js';

export const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...['support-agent', 'chat', 'poller', 'researcher'].map((name) => `examples/${name}/README.md`),
  ...readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

/** The page's code blocks in one language. */
export const blocksOf = (page: string, language: string) =>
  [...textOf(page).matchAll(new RegExp(`^ *\`\`\`${language}\\n([^]*?)^ *\`\`\``, 'gm'))].map(
    ([, code]) => code!,
  );

/** The page's headings as GitHub makes anchors of them. A comment in a code block is no heading. */
export const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** The page's links within the repository, each with the path that it leads to. */
export const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].map(([, file, anchor]) => ({
    path: file ? join(dirname(page), file) : page,
    anchor,
  }));

const proseOf = (page: string) => textOf(page).replace(/^ *```[^]*?^ *```/gm, '');
