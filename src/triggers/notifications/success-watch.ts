import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { ArrayContains, Repository } from 'typeorm';
import { InjectRepository, Signals } from '../../platform/database/index.js';
import { NotificationEvent, Notifier, NOTIFIERS_CHANGED } from './notifier.entity.js';

/** Most runs succeed, and few notifiers ask to hear of it. This spares each such run a job while none does. */
@Injectable()
export class SuccessWatch implements OnApplicationBootstrap {
  private knownUnwanted = false;
  private readings = 0;

  constructor(
    @InjectRepository(Notifier) private readonly notifiers: Repository<Notifier>,
    private readonly signals: Signals,
  ) {}

  /** True whenever it is in doubt. */
  get mayBeWanted(): boolean {
    return !this.knownUnwanted || !this.signals.isListening;
  }

  onApplicationBootstrap(): Promise<void> {
    this.signals.watch(NOTIFIERS_CHANGED, () => void this.read());
    return this.read();
  }

  private async read(): Promise<void> {
    const reading = ++this.readings;
    this.knownUnwanted = false;
    const events = ArrayContains([NotificationEvent.RUN_SUCCEEDED]);
    const isWanted = await this.notifiers.existsBy({ events }).catch(() => true);
    if (reading === this.readings) this.knownUnwanted = !isWanted;
  }
}
