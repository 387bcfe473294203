// What a side process may import.
export const DEFAULT_ENVIRONMENT = 'default';
