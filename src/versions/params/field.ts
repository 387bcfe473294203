// This file, predicate.ts and resolve.ts also run in the browser, so they import nothing from the server.

export type Scalar = string | number | boolean;

export interface Predicate {
  field?: string;
  equals?: Scalar;
  not_equals?: Scalar;
  in?: Scalar[];
  not_in?: Scalar[];
  is_empty?: boolean;
  not_empty?: boolean;
  gt?: string | number;
  gte?: string | number;
  lt?: string | number;
  lte?: string | number;
  all_of?: Predicate[];
  any_of?: Predicate[];
  not?: Predicate;
}

export interface ParamField {
  name: string;
  type: 'string' | 'number' | 'integer' | 'boolean' | 'enum' | 'date' | 'file';
  label: string;
  help?: string;
  required?: boolean;
  default?: Scalar | null;
  show_if?: Predicate;
  required_if?: Predicate;
  validation?: {
    minLength?: number;
    maxLength?: number;
    regex?: string;
    min?: number | string;
    max?: number | string;
    options?: { value: Scalar; label?: string }[];
    min_field?: string;
    max_field?: string;
  };
}

/** Null when the agent declares no PARAMS, and so takes any JSON object. */
export type ParamsSchema = ParamField[] | null;
