/** A handler throws it when its job has not failed, but is to be begun again by any worker. That costs no try. */
export class HandBack extends Error {}

/** Why a job is stopped when its worker has to make room. */
export class Shed extends Error {
  constructor() {
    super('Its worker ran short of memory, so it waits to go on.');
  }
}
