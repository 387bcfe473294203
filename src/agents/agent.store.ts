import { columnsOf, prepared, statement } from '../platform/database/index.js';
import { Agent } from './agent.entity.js';

export const AGENT = columnsOf(Agent);

export const FIND_AGENT = prepared(
  `select ${AGENT} from pawl.agents where environment = :environment and name = :name`,
  AGENT,
);

export const CREATE_AGENT_IF_NEW = statement(
  `insert into pawl.agents (id, environment, name, runtime) values (:id, :environment, :name, :runtime)
   on conflict on constraint agents_name_key do nothing returning *`,
  AGENT,
);
