import { InterfaceType, ObjectType, TypeMetadataStorage } from '@nestjs/graphql';

const declaredTypes = () => [
  ...TypeMetadataStorage.getObjectTypesMetadata().map((type) => ({ ...type, declare: ObjectType })),
  ...TypeMetadataStorage.getInterfacesMetadata().map((type) => ({ ...type, declare: InterfaceType })),
];

const hostsOwn = new Set(declaredTypes().map(({ target }) => target));

/**
 * Nest keeps one list of GraphQL types for the whole process, and puts each that any field names into every
 * schema, unless it is abstract. This declares abstract those that were loaded after this file.
 */
export function hideTypesLoadedSince(): void {
  for (const { target, name, declare } of declaredTypes()) {
    if (!hostsOwn.has(target)) declare(name, { isAbstract: true })(target);
  }
}
