import type { ParamField } from '../../versions/index.js';
import { graphql } from '../graphql.js';
import { shellWord, table } from '../terminal.js';
import { RUN } from './run-record.js';

export const ANSWER = graphql(
  `mutation QuestionAnswer($input: QuestionAnswerInput!) { questionAnswer(input: $input) {
    run { ...Run pendingApprovals { id } } userErrors { code message field stage file line } } }`,
  [RUN],
);

/** What a question asks for, and the command that answers it. */
export function describeFields(id: string, fields: ParamField[]): string {
  const rows = fields.map((field) => [field.name, typeOf(field), needOf(field), aboutOf(field)]);
  const required = fields.filter(({ required }) => required);
  const pairs = (required.length > 0 ? required : fields).map(({ name }) => ` -p ${shellWord(name)}=...`);
  const command = `To answer: pawl approvals answer ${id}${pairs.join('')}`;
  return rows.length > 0 ? `${table(['FIELD', 'TAKES', 'NEEDED', 'ABOUT'], rows)}\n\n${command}` : command;
}

const typeOf = ({ type, validation }: ParamField): string =>
  validation?.options?.map(({ value }) => value).join(' | ') ?? (type === 'boolean' ? 'true | false' : type);

function needOf(field: ParamField): string {
  if ((field.default ?? null) !== null) return `default ${field.default}`;
  if (field.required_if || (field.required && field.show_if)) return 'in some cases';
  return field.required ? 'yes' : 'no';
}

const aboutOf = ({ label, help }: ParamField): string => (help ? `${label}. ${help}` : label);
