import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { Database, InjectRepository } from '../../platform/database/index.js';
import { canonicalJson, RequestError, sha256 } from '../../platform/index.js';
import { seal, unseal } from '../token-seal.js';
import { Receipt } from './receipt.entity.js';
import { CLAIM_RECEIPT, DROP_EXPIRED_RECEIPTS } from './receipt.store.js';

/** Either the answer that the request was already given, or the duty to do it and keep its answer. */
export type Claim<Answer> = { answer: Answer } | { keep: (answer: Answer) => Promise<unknown> };

/** Lets a request be sent again, to any server, and have its effect at most once. */
@Injectable()
export class ReceiptsService {
  constructor(
    private readonly database: Database,
    @InjectRepository(Receipt) private readonly receipts: Repository<Receipt>,
  ) {}

  async claim<Answer>(apiKey: string, idempotencyKey: string, request: object): Promise<Claim<Answer>> {
    const keys = `${apiKey}\n${idempotencyKey}`;
    // A request may hold a secret, so its hash must be of no use to someone who has only the database.
    const mine = {
      hash: sha256(keys),
      id: uuid(),
      requestHash: sha256(`${keys}\n${canonicalJson(request)}`),
    };
    await this.database.execute(DROP_EXPIRED_RECEIPTS);
    const { id, requestHash, sealedAnswer } = await this.database.one(CLAIM_RECEIPT, mine);
    const token = `${keys}\n${id}`;

    if (id === mine.id)
      return {
        keep: (answer) =>
          this.receipts.update(
            { hash: mine.hash, id },
            { sealedAnswer: seal(JSON.stringify(answer), token) },
          ),
      };
    if (requestHash !== mine.requestHash)
      throw new RequestError(
        'IDEMPOTENCY_CONFLICT',
        'This Idempotency-Key was already used for another request. Give each change a key of its own.',
      );
    if (!sealedAnswer)
      throw new RequestError(
        'OUTCOME_UNKNOWN',
        'The first request with this Idempotency-Key has not been answered: it is still at work, or its server stopped. Ask again, or look whether the change was made.',
      );
    return { answer: JSON.parse(unseal(sealedAnswer, token)) as Answer };
  }
}
