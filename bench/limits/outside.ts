import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { usePackageIndex } from '../../test/support/package-index.js';

async function listen(): Promise<(listener: RequestListener) => { url: string }> {
  const server = createServer().listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  return (listener) => {
    server.on('request', listener);
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  };
}

export const index = usePackageIndex(await listen());

/** A tool that answers with what it was sent. */
export const echo = (await listen())((request, response) =>
  request.pipe(response.setHeader('content-type', 'application/json')),
);

const WRITE_WHEEL = `
import io, sys, zipfile
name, mib, wheel = sys.argv[1], int(sys.argv[2]), io.BytesIO()
with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
    for n in range(mib * 4): archive.writestr(f"{name}/{n // 100}/{n}.bin", bytes(2**18))
    archive.writestr(f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1\\n")
    archive.writestr(f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
    archive.writestr(f"{name}-1.dist-info/RECORD", "")
sys.stdout.buffer.write(wheel.getvalue())`;

/** Publishes a wheel that unpacks to this size, in files of 256 KiB, and returns its name. */
export function heavyWheel(mib: number): string {
  const name = `heavy${mib}`;
  const bytes = execFileSync('python3', ['-c', WRITE_WHEEL, name, `${mib}`], { maxBuffer: Infinity });
  index.add({ name, version: '1', file: `${name}-1-py3-none-any.whl`, bytes });
  return name;
}
