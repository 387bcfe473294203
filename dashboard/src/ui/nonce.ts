/** The content security policy admits a style sheet only if it carries this. */
export const NONCE = document.querySelector<HTMLElement>('meta[property=csp-nonce]')?.nonce ?? '';
