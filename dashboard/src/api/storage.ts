/** Null removes it. It throws when the browser has no room. */
export function store(key: string, value: string | null): void {
  if (value === null) localStorage.removeItem(key);
  else localStorage.setItem(key, value);
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent('storage', { key }));
}

/** Returns the function that stops listening. */
export function onStored(wanted: string, listener: () => void): () => void {
  const filter = ({ key }: StorageEvent): void => void ((key === wanted || key === null) && listener());
  addEventListener('storage', filter);
  return () => removeEventListener('storage', filter);
}
