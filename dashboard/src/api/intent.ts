/**
 * One thing that a user means to do. While its outcome is unknown, the same request goes out under the same
 * idempotency key, and the server makes it at most once.
 */
export class Intent {
  private unsettled?: { request: string; key: string };

  /** `isRepeat` says that this request may already have been made. */
  keyFor(request: string): { key: string; isRepeat: boolean } {
    if (this.unsettled?.request === request) return { key: this.unsettled.key, isRepeat: true };
    // `randomUUID` is missing from a page that is served over plain HTTP.
    this.unsettled = { request, key: crypto.getRandomValues(new Uint32Array(4)).join('-') };
    return { key: this.unsettled.key, isRepeat: false };
  }

  settle(): void {
    this.unsettled = undefined;
  }
}
