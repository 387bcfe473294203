import { node, python } from '../support/gateway.js';

/** `gate(value)` waits for an approval, and gives what the tool was sent: the value as the first attempt had it. */
export const py = (code: string) =>
  python(`import asyncio, datetime, random, ssl, uuid
from concurrent.futures import ThreadPoolExecutor
def gate(value=None): return pawl.call("tool.shop.refund", {"amount": 1, "value": value})["json"]["value"]
def unrepeatable(): return ssl.RAND_bytes(8).hex()
${code}`);
export const ts = (code: string) =>
  node(`const gate = async (value = null) => (await pawl.call('tool.shop.refund', { amount: 1, value })).json.value;
const sleep = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
${code}`);
