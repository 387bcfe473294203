import { applyDecorators, type FactoryProvider, type Provider, type Type } from '@nestjs/common';
import { ConfigService } from '@nestjs/config';
import { Expose, plainToInstance, Transform } from 'class-transformer';
import { IsBoolean, IsIn, IsInt, IsOptional, Max, Min, validateSync } from 'class-validator';
import { DomainError } from '../errors.js';
import { PLATFORM_OPTIONS, type PlatformOptions, type Variables } from './options.js';

const parsedBy = (parse: (text: string) => unknown): PropertyDecorator =>
  Transform(({ value }: { value: unknown }) => (typeof value === 'string' ? parse(value) : value));

export const TextSetting = (name: string): PropertyDecorator =>
  applyDecorators(Expose({ name }), IsOptional());

/** A timer of over 24 days fires at once, and PostgreSQL refuses a date or an integer that is out of its range. */
function maximumOf(name: string): number {
  if (name.endsWith('PORT')) return 65_535;
  if (name.endsWith('_SECONDS')) return 604_800;
  return /_(MINUTES|HOURS|DAYS)$/.test(name) ? 1_000_000 : 2 ** 31 - 1;
}

export function IntegerSetting(name: string, min = 1): PropertyDecorator {
  const message = `${name} must be a whole number, ${min} or more.`;
  const max = maximumOf(name);
  return applyDecorators(
    Expose({ name }),
    parsedBy(Number),
    IsInt({ message }),
    Min(min, { message }),
    Max(max, { message: `${name} must be ${max} or less.` }),
  );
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
function fill<T extends object>(type: Type<T>, variables: Variables): T {
  const given = Object.entries(variables).flatMap(([name, value]) =>
    value?.trim() ? [[name, value.trim()]] : [],
  );
  return plainToInstance(type, Object.fromEntries(given) as object, {
    excludeExtraneousValues: true,
    exposeDefaultValues: true,
  });
}

/** Names every bad value at once. */
function validate(all: object[]): void {
  const errors = all.flatMap((settings) => validateSync(settings, { stopAtFirstError: true }));
  const problems = errors.flatMap(({ constraints = {} }) => Object.values(constraints));
  if (problems.length > 0) throw new DomainError('BAD_SETTING', problems.join('\n'));
}

/** For what has to be known before the application exists. */
export function readSettings<T extends object>(type: Type<T>, variables: Variables): T {
  const settings = fill(type, variables);
  validate([settings]);
  return settings;
}

const CONFIG = Symbol('PAWL_CONFIG');
const declared = new Set<Type<object>>();

/**
 * One Pawl's validated configuration, with a namespace for each class of settings. It does not come from `ConfigModule`,
 * which would put Pawl's keys into a host application's configuration, and has no way to be given `variables`.
 */
export const configProvider: FactoryProvider<ConfigService> = {
  provide: CONFIG,
  inject: [PLATFORM_OPTIONS],
  useFactory: ({ variables }: PlatformOptions) => {
    const namespaces = [...declared].map((type) => [type.name, fill(type, variables)] as const);
    validate(namespaces.map(([, settings]) => settings));
    return new ConfigService(Object.fromEntries(namespaces));
  },
};

/** Declares a module's settings, and has them injected by their class. A property's comment is its line in the manual. */
export function provideSettings(type: Type<object>): Provider {
  declared.add(type);
  return {
    provide: type,
    inject: [CONFIG],
    useFactory: (config: ConfigService) => config.getOrThrow<object>(type.name),
  };
}
