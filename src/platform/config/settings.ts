import { applyDecorators, type Provider, type Type } from '@nestjs/common';
import { Expose, plainToInstance, Transform } from 'class-transformer';
import { IsBoolean, IsIn, IsInt, IsOptional, Min, validateSync } from 'class-validator';
import { DomainError } from '../errors.js';
import { PLATFORM_OPTIONS, type PlatformOptions, type Variables } from './options.js';

const parsedBy = (parse: (text: string) => unknown): PropertyDecorator =>
  Transform(({ value }: { value: unknown }) => (typeof value === 'string' ? parse(value) : value));

export const TextSetting = (name: string): PropertyDecorator =>
  applyDecorators(Expose({ name }), IsOptional());

export function IntegerSetting(name: string, min = 1): PropertyDecorator {
  const message = `${name} must be a whole number, ${min} or more.`;
  return applyDecorators(Expose({ name }), parsedBy(Number), IsInt({ message }), Min(min, { message }));
}

export function BooleanSetting(name: string): PropertyDecorator {
  return applyDecorators(
    TextSetting(name),
    parsedBy((text) =>
      /^(true|1|on|yes)$/i.test(text) ? true : /^(false|0|off|no)$/i.test(text) ? false : text,
    ),
    IsBoolean({ message: `${name} must be true or false.` }),
  );
}

export function ChoiceSetting(name: string, choices: string[]): PropertyDecorator {
  const message = `${name} must be one of: ${choices.join(', ')}.`;
  return applyDecorators(
    TextSetting(name),
    parsedBy((text) => text.toLowerCase()),
    IsIn(choices, { message }),
  );
}

/** Fills a settings class from environment variables. A blank variable counts as unset. */
export function readSettings<T extends object>(type: Type<T>, variables: Variables): T {
  const given = Object.entries(variables).flatMap(([name, value]) =>
    value?.trim() ? [[name, value.trim()]] : [],
  );
  const settings = plainToInstance(type, Object.fromEntries(given) as object, {
    excludeExtraneousValues: true,
    exposeDefaultValues: true,
  });
  const problems = validateSync(settings, { stopAtFirstError: true }).flatMap((error) =>
    Object.values(error.constraints ?? {}),
  );
  if (problems.length > 0) throw new DomainError('BAD_SETTING', problems.join('\n'));
  return settings;
}

/** Each module declares its own settings, which are read once, at boot. */
export function provideSettings<T extends object>(type: Type<T>): Provider {
  return {
    provide: type,
    inject: [PLATFORM_OPTIONS],
    useFactory: (options: PlatformOptions) => readSettings(type, options.variables),
  };
}
