import type { MigrationInterface, QueryRunner } from 'typeorm';

type Migration = new () => MigrationInterface;

/**
 * A step of the schema. `up` loses no data, and can run twice. The name ends in the 13 digits that order it.
 * `restores` is an earlier step whose functions this one replaces, and which `down` applies again.
 */
export function sqlMigration(
  name: string,
  steps: { up: string; down: string; restores?: Migration },
): Migration {
  return class {
    readonly name = name;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(steps.up);
    }

    async down(runner: QueryRunner): Promise<void> {
      await runner.query(steps.down);
      if (steps.restores) await new steps.restores().up(runner);
    }
  };
}
