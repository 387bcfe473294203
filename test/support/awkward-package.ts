// The Python package `lib`, whose modules each do one thing that a template has to cope with.
import type { usePackageIndex } from './package-index.js';

/** The modules of the package `lib` that no template may load, with what the version says of each. */
export const LEFT_TO_RUNS = {
  starts_thread: [
    'import threading\nthread = threading.Thread(target=threading.Event().wait, daemon=True)\nthread.start()',
    'leaves a thread running',
  ],
  starts_process: ['if os.fork() == 0:\n    import time\n    time.sleep(600)', 'leaves a process running'],
  opens_file: ['file = open(os.devnull)', 'leaves a file open'],
  shares_memory: ['import mmap\nshared = mmap.mmap(-1, 4096)', 'maps shared memory'],
  writes_file: ['open("/tmp/cache", "w").close()', 'writes a file'],
  prints: ['print("hello")', 'prints'],
  logs: ['import logging\nlogging.basicConfig()', 'sets up the root logger'],
  uses_id: [
    'import uuid\nID = uuid.uuid4()\nNAME = f"lib-{ID}"',
    'uses lib.uses_id.ID, which each run draws',
  ],
  keeps_id: ['KEY = os.urandom(8)\nKEYS = [KEY]', 'uses lib.keeps_id.KEY, which each run draws'],
  draws_inside: ['class Box:\n    key = os.urandom(8)', 'draws a random value that other code uses'],
  uses_generator: [
    'import random\nID = random.Random().random()',
    'draws a random value that other code uses',
  ],
  seeds: ['import random\nrandom.seed(1)', 'seeds a global random generator'],
  imports_settings: ['import settings', 'raises ModuleNotFoundError'],
};
/** A run is process 2, and a template is not. */
const PYTHON_MODULES = {
  ...Object.fromEntries(Object.entries(LEFT_TO_RUNS).map(([name, [code]]) => [name, code])),
  plain: '',
  other: '',
  __main__: '',
  pries:
    'try:\n    open(f"/proc/{os.getppid()}/mem").close()\n    OPENED = True\nexcept OSError:\n    OPENED = False',
  reads_variable: 'VALUE = os.environ.get("LIB_MODE")',
  imports_reader: 'from lib.reads_variable import VALUE',
  sets_variable: 'os.environ["LIB_SET"] = "yes"',
  has_logger: 'import logging\nlog = logging.getLogger(__name__)\nlog.setLevel(7)',
  derives: 'import json\nclass Encoder(json.JSONEncoder): ...',
  calls: 'import urllib.parse\ndef quoted(): return urllib.parse.quote("a")\nQUOTED = quoted()',
  calls_later:
    'import sys, urllib.parse\nHAS_HOOK = callable(sys.excepthook)\ndef quoted(): return urllib.parse.quote("a")',
  patches: 'import shlex, string\nshlex.quote = string.Template.substitute = lambda *_: "patched"',
  reads_file: 'FOUND = os.path.exists("lib.ini")',
  draws:
    'import random, uuid\nKEY = os.urandom(8)\nID: str = str(uuid.uuid4())\ndef drawn(generator=random.Random()): return [KEY.hex(), ID, generator.random()]',
  imports_draw: 'from lib.draws import KEY, drawn\ndef all_drawn(): return [KEY.hex(), *drawn()[1:]]',
  notes_time: 'import time\nTIMES = [0]\nTIMES.append(time.time())',
  // A trial has fewer privileges than a template, which these wait for.
  lingers: 'if IN_TEMPLATE and os.fork() == 0:\n    import time\n    time.sleep(600)',
  swells:
    'import mmap\nkept = []\ndef swell():\n    kept.append(mmap.mmap(-1, 200 << 20))\n    for at in range(0, 200 << 20, 4096): kept[0][at] = 1\nif IN_TEMPLATE: os.register_at_fork(after_in_parent=lambda: kept or os.getpid() == 3 and len(os.listdir("/proc/self/fd")) > 10 and swell())',
};
const MODULE_HEAD =
  'import os\nAHEAD = os.getpid() != 2\nIN_TEMPLATE = "CapPrm:\\t0000000000000000" not in open("/proc/self/status").read()';
/** Seeds itself as it loads, as numpy's does. */
const NUMPY_RANDOM = `import os
AHEAD = os.getpid() != 2
class RandomState:
    def __init__(self, value): self.seed(value)
    def seed(self, value): self.state = value
    def random(self): return self.state
    def get_state(self): return "MT19937", self.state, 623
shared = RandomState(list(os.urandom(16)))
random, seed, get_state = shared.random, shared.seed, shared.get_state`;

export function offerAwkwardPackage(index: ReturnType<typeof usePackageIndex>) {
  const modules = Object.entries(PYTHON_MODULES).map(([name, code]) => [
    `lib/${name}.py`,
    `${MODULE_HEAD}\n${code}\n`,
  ]);
  index.wheel('lib', '1.0', { files: { ...Object.fromEntries(modules), 'numpy/random.py': NUMPY_RANDOM } });
}
