import { python } from './gateway.js';

/**
 * An agent with `start` and `send`, which write a request exactly as it is given. One to a service's own address goes to
 * the gateway's port, with that host in its `Host` header. `send` gives a refusal's code, or else the status.
 */
export const rawClient = (code: string) =>
  python(`
import base64, hashlib, http.client
from urllib.parse import urlsplit
def start(method, url, body=None, headers={}):
    host, _, target = url.split("://", 1)[1].partition("/")
    connection = http.client.HTTPConnection(urlsplit(pawl.tool_url("any")).netloc)
    connection.request(method, "/" + target, body, {"Host": host, **headers})
    return connection.getresponse()
def send(*args):
    answer = start(*args)
    answer.read()
    return answer.getheader("pawl-error") or answer.status
${code}`);
