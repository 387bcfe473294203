/** Field options for a described field. */
export const doc = (description: string) => ({ description }) as const;

/** Field options for a described field that may be null or left out. */
export const maybe = (description: string) => ({ description, nullable: true }) as const;

/** Field options for a value that can be large or slow, and so weighs more in a request's cost. */
export const bulky = (description: string) => ({ description, complexity: 100 }) as const;

/** Field options for an input that has a default. Clients may still send null, which means the default. */
export const orElse = <T>(defaultValue: T, description: string) =>
  ({ description, defaultValue, nullable: true }) as const;
