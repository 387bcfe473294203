import { Module, type FactoryProvider } from '@nestjs/common';
import { PlatformModule, provideSeam, provideSettings, type Feature } from '../platform/index.js';
import { Downloader } from './downloader.js';
import { driverOf, DRIVERS } from './drivers.js';
import { Sandbox } from './sandbox.js';
import { SandboxSettings } from './sandbox.settings.js';

const drivers = Object.values(DRIVERS);

/** Picks that part of the driver which `PAWL_SANDBOX` names. */
const chosen = (part: 'sandbox' | 'downloader'): Omit<FactoryProvider, 'provide'> => ({
  inject: [SandboxSettings, ...drivers.map((driver) => driver[part])],
  useFactory: (settings: SandboxSettings, ...parts: unknown[]) => parts[drivers.indexOf(driverOf(settings))],
});

@Module({
  imports: [PlatformModule, ...drivers.map(({ module }) => module)],
  providers: [
    provideSettings(SandboxSettings),
    ...provideSeam(Sandbox, { provide: Symbol('CHOSEN_SANDBOX'), ...chosen('sandbox') }),
    { provide: Downloader, ...chosen('downloader') },
  ],
  exports: [Sandbox, Downloader, SandboxSettings],
})
export class SandboxModule {}

export const sandbox: Feature = {
  module: SandboxModule,
  entities: drivers.flatMap(({ entities = [] }) => entities),
  resolvers: [],
};
