import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A step of the schema. `up` only adds, and can run twice. The name ends in the 13 digits that order it. */
export function sqlMigration(
  name: string,
  steps: { up: string; down: string },
): new () => MigrationInterface {
  return class {
    readonly name = name;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(steps.up);
    }

    async down(runner: QueryRunner): Promise<void> {
      await runner.query(steps.down);
    }
  };
}
