import { ConsoleLogger } from '@nestjs/common';

/** Nest dumps the error that stops a boot. The command prints one that has a code itself, with its remedy. */
export class TextLogger extends ConsoleLogger {
  override error(message: unknown, ...rest: unknown[]): void {
    const isLeftToCommand =
      rest.at(-1) === 'ExceptionHandler' && message instanceof Error && 'code' in message;
    if (!isLeftToCommand || this.isLevelEnabled('debug')) super.error(message, ...rest);
  }
}
