// As much of DER as a certificate needs. A library for it would take longer to load than a run takes.

export function tagged(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size =
    length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

export const TRUE = tagged(0x01, Buffer.of(0xff));
export const sequence = (...parts: Buffer[]): Buffer => tagged(0x30, ...parts);
export const set = (...parts: Buffer[]): Buffer => tagged(0x31, ...parts);
/** Its first byte is from 1 to 127, unless it is the only one. */
export const integer = (bytes: Buffer): Buffer => tagged(0x02, bytes);
export const bits = (bytes: Buffer, unused = 0): Buffer => tagged(0x03, Buffer.of(unused), bytes);
export const octets = (bytes: Buffer): Buffer => tagged(0x04, bytes);
export const text = (value: string): Buffer => tagged(0x0c, Buffer.from(value));
/** `YYMMDDhhmmssZ` until 2049, and with the whole year from then on. */
export const time = (value: string): Buffer => tagged(value.length === 13 ? 0x17 : 0x18, Buffer.from(value));

export function objectId(dotted: string): Buffer {
  const [first = 0, second = 0, ...rest] = dotted.split('.').map(Number);
  const base128 = (arc: number, more = 0): number[] => [
    ...(arc > 0x7f ? base128(arc >> 7, 0x80) : []),
    (arc & 0x7f) | more,
  ];
  return tagged(0x06, Buffer.from([40 * first + second, ...rest.flatMap((arc) => base128(arc))]));
}
