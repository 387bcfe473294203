import { Controller, Get } from '@nestjs/common';

@Controller()
export class HealthController {
  @Get('healthz')
  live(): { status: string } {
    return { status: 'ok' };
  }
}
