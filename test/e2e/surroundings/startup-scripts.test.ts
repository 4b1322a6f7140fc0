import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  FileSystemType,
  StartupScript,
  TpuBucket,
  TpuDisk,
  TpuFileSystem,
  TpuNetwork,
  VllmService,
} from 'cdktf-google-tpu';
import { binary } from '../../../scripts/support/tools';
import { addClass, newCluster } from '../../support/gke';
import { newStack } from '../../support/stack';
import { useProjects } from '../support/project';

const world = useProjects();
const AWKWARD = `it's a "dir" $HOME \`id\` * \\ é;`;
const DEVICE = '/dev/disk/by-id/google-persistent-disk-1';

const PROGRAMS = ['bash', 'sh', 'cat', 'chmod', 'cp', 'env', 'grep', 'mkdir', 'mktemp', 'mv', 'rm'];
const SECRET =
  'for argument; do case $argument in --out-file=*) printf %s "se cret" >"${argument#*=}";; esac; done';

// Each stand-in logs its arguments. Files in $HOST stand for the host's state, and sleep only moves its clock.
const STAND_INS = {
  sleep: 'echo $((now + $1)) >"$HOST/clock"',
  lsblk: '',
  mountpoint: 'grep -qsxF -- "$2" "$HOST/mounts"',
  mount: 'echo "${@: -1}" >>"$HOST/mounts"',
  gcsfuse: 'echo "${@: -1}" >>"$HOST/mounts"',
  blkid: '[ -e "$HOST/formatted" ] || exit 2',
  'mkfs.ext4': ': >"$HOST/formatted"',
  resize2fs: '',
  gcloud: SECRET,
};

/** A host that has only the stand-ins and a few plain programs. One named `store/NAME` is there to be installed. */
function newHost(script: StartupScript, own = {}) {
  const folder = world.sandbox.folder();
  ['bin', 'store', 'snap/bin'].forEach((each) => mkdirSync(join(folder, each), { recursive: true }));
  for (const name of PROGRAMS)
    symlinkSync(
      ['/bin', '/usr/bin'].map((each) => join(each, name)).find(existsSync)!,
      join(folder, 'bin', name),
    );
  for (const [name, body] of Object.entries({ ...STAND_INS, ...own })) {
    const log = `{ printf '%s\\t' ${basename(name)} "$@"; echo; } >>"$HOST/log"; now=$(<"$HOST/clock")`;
    if (body !== undefined)
      writeFileSync(join(folder, name.includes('/') ? '' : 'bin', name), `#!/bin/bash\n${log}\n${body}\n`, {
        mode: 0o755,
      });
  }
  writeFileSync(join(folder, 'startup.sh'), script.text);
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
  return async ({ isReboot = true } = {}) => {
    writeFileSync(join(folder, 'log'), '');
    writeFileSync(join(folder, 'clock'), '0');
    if (isReboot) writeFileSync(join(folder, 'mounts'), '');
    const result = await world.sandbox.start('bash', ['-c', 'unset HOME; ulimit -Sn 1024; bash startup.sh'], {
      cwd: folder,
      env: { HOST: folder, TPU_STARTUP_ROOT: folder, PATH: `${folder}/bin` },
    }).finished;
    const commands = read('log')
      .split('\t\n')
      .filter(Boolean)
      .map((line) => line.split('\t'));
    return {
      ...result,
      read,
      seconds: Number(read('clock')),
      notice: read('etc/motd.d/tpu-startup'),
      ran: (name) => commands.filter(([command]) => command === name),
    };
  };
}

const until = (seconds, message, status = 1) =>
  `[ "$now" -ge ${seconds} ] || { echo "${message}" >&2; exit ${status}; }`;
const DENIED =
  "ERROR: (gcloud.secrets.versions.access) PERMISSION_DENIED: Permission 'secretmanager.versions.access' denied";
const fetchToken = () => StartupScript.fetchSecret({ secret: 'hf-token', environmentVariable: 'HF_TOKEN' });
const mountData = (options = {}) =>
  StartupScript.mountBucket(TpuBucket.fromName(newStack(), 'bucket', 'data'), {
    mountPath: world.sandbox.folder(),
    ...options,
  });

function everyStep(root) {
  const bucket = TpuBucket.fromName(newStack(), 'bucket', 'data');
  return [
    StartupScript.mountDisk({ mountPath: `${root}/disk` }),
    StartupScript.mountDisk({ mountPath: `${root}/shared`, deviceName: 'weights', readOnly: true }),
    StartupScript.mountBucket(bucket, { mountPath: `${root}/bucket`, readOnly: true }),
    StartupScript.fetchSecret({ secret: 'projects/vault/secrets/key/versions/3', path: `${root}/keys/key` }),
    StartupScript.fetchSecret({ secret: 'hf-token', environmentVariable: 'HF_TOKEN' }),
    StartupScript.fromText(`#!/bin/sh\necho "token: '$HF_TOKEN'"; exit 0`),
  ];
}

/** The step as it is once Terraform has filled in the instance's address. */
function mountFiles(type: FileSystemType, options = {}) {
  const stack = newStack();
  const files = new TpuFileSystem(stack, 'files', {
    type,
    sizeGb: 9216,
    network: new TpuNetwork(stack, 'network'),
  });
  const { text } = StartupScript.mount(files, { mountPath: world.sandbox.folder(), ...options });
  return { text: text.replace(/\$\{TfToken\[[^\]]*\]\}/g, 'filled') } as StartupScript;
}

const mountWeights = () =>
  StartupScript.mount(TpuDisk.fromExisting(newStack(), 'disk', { name: 'weights' }), {
    mountPath: world.sandbox.folder(),
  });

/** The commands of a vLLM leader and of its workers. */
function rayCommands(): string[][] {
  const stack = newStack();
  const runOn = addClass(newCluster({}, stack), { acceleratorType: 'v6e-16' });
  const [{ spec }] = new VllmService(stack, 'llm', {
    runOn,
    model: 'm',
    version: '1',
    args: [`--x=${AWKWARD}`],
  }).manifests as any[];
  const { leaderTemplate, workerTemplate } = spec.leaderWorkerTemplate;
  return [leaderTemplate, workerTemplate].map(
    ({
      spec: {
        containers: [{ command, args = [] }],
      },
    }) => [...command, ...args],
  );
}

test('generated scripts pass shellcheck', async () => {
  const cwd = world.sandbox.folder();
  const steps = [
    StartupScript.pipInstall([`/${AWKWARD}`]),
    StartupScript.pipInstall(['jax'], { python: '3.12' }),
    mountData({ folder: AWKWARD }),
    StartupScript.fetchSecret({ secret: 's', path: '/k', owner: 'ubuntu' }),
    ...everyStep('/mnt'),
    ...everyStep(`/mnt/${AWKWARD}`),
  ];
  const scripts = [
    ...steps,
    StartupScript.compose(steps),
    ...Object.values(FileSystemType).flatMap((type) => [
      mountFiles(type),
      mountFiles(type, { folder: AWKWARD }),
    ]),
    mountWeights(),
    ...rayCommands().map(([, , script]) => ({ text: `#!/bin/bash\n${script}\n` })),
  ];
  scripts.forEach(({ text }, index) => writeFileSync(join(cwd, `${index}.sh`), text));
  const files = scripts.map((_, index) => `${index}.sh`);
  expect(await world.sandbox.start(binary('shellcheck'), files, { cwd }).finished).toMatchObject({
    status: 0,
    output: '',
  });
});

test('awkward paths arrive intact, and a secret reaches only its file and variable', async () => {
  const root = join(world.sandbox.folder(), AWKWARD);
  const { status, output, ran } = await newHost(StartupScript.compose(everyStep(root)))();
  expect([status, output]).toEqual([0, "token: 'se cret'\n"]);
  expect(ran('mount').map((command) => command.slice(2))).toEqual([
    ['discard,defaults', DEVICE, `${root}/disk`],
    ['ro,noload', '/dev/disk/by-id/google-weights', `${root}/shared`],
  ]);
  expect(ran('mkfs.ext4').map((command) => command.at(-1))).toEqual([DEVICE]);
  expect(ran('gcsfuse')[0].slice(-3)).toEqual(['ro,allow_other', 'data', `${root}/bucket`]);
  expect(ran('gcloud')[0].slice(4, 7)).toEqual(['3', '--secret=key', '--project=vault']);
  expect([readFileSync(`${root}/keys/key`, 'utf8'), statSync(`${root}/keys/key`).mode & 0o777]).toEqual([
    'se cret',
    0o600,
  ]);
});

describe('on a bare host', () => {
  const BARE = {
    lsb_release: 'echo jammy',
    uname: 'echo 6.8.0-1015-gcp',
    curl: '',
    modprobe: '[ -e "$HOST/bin/mount.lustre" ]',
    'store/client': '',
    'apt-get': `[[ $* != *nfs-common* ]] || cp "$HOST/store/client" "$HOST/bin/mount.nfs"
      [[ $* != *lustre-client-modules-6.8.0-1015-gcp* ]] || cp "$HOST/store/client" "$HOST/bin/mount.lustre"`,
    mount: `[[ $1 != -t ]] || [ -e "$HOST/bin/mount.$2" ] || { echo "mount: unknown filesystem type '$2'" >&2; exit 32; }
      ${until(20, 'mount: Connection timed out', 32).replace('[ ', '[[ $1 != -t ]] || [ ')}
      ${STAND_INS.mount}`,
  };

  test.each([
    [
      'Filestore',
      () => mountFiles(FileSystemType.FILESTORE),
      '-t nfs -o rw,hard,timeo=600,retrans=3,_netdev filled:/filled',
      2,
    ],
    [
      'Lustre',
      () => mountFiles(FileSystemType.LUSTRE, { readOnly: true }),
      '-t lustre -o ro,_netdev filled',
      2,
    ],
    ['a TpuDisk', mountWeights, `-o ro,noload ${DEVICE}`, 0],
  ])(
    '%s mounts, installs only once, and is left alone while it is mounted',
    async (_, script, mounted, installs) => {
      const boot = newHost(script(), BARE);
      const runs = [await boot(), await boot({ isReboot: false }), await boot()];
      expect(
        runs.map(({ status, ran }) => [
          status,
          ran('mount').at(-1)?.slice(1, -1).join(' '),
          ran('apt-get').length,
        ]),
      ).toEqual([
        [0, mounted, installs],
        [0, undefined, 0],
        [0, mounted, 0],
      ]);
    },
  );

  test('a kernel without a Lustre client fails the step, which says so', async () => {
    const missing = '[ "$1" = update ] || { echo "E: Unable to locate package" >&2; exit 100; }';
    const { status, output, ran } = await newHost(mountFiles(FileSystemType.LUSTRE), {
      ...BARE,
      'apt-get': missing,
    })();
    expect([status, output, ran('mount')]).toEqual([
      1,
      expect.stringContaining('no Lustre client for the kernel 6.8.0'),
      [],
    ]);
  });
});

test("vLLM's leader serves only once Ray has every host, with its arguments as they were written", async () => {
  const cwd = world.sandbox.folder();
  const files = {
    ray: '#!/bin/sh\necho "ray $*"',
    vllm: '#!/bin/bash\necho "$(<looks) looks, then ${*: -1}"',
    // One more host joins at each look, beside one that has died.
    'ray.py': `import time
time.sleep = init = lambda *_, **__: None
seen = [{"Alive": False}]
def nodes():
    seen.append({"Alive": True})
    open("looks", "w").write(str(len(seen) - 1))
    return seen`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text, { mode: 0o755 });
  const [program, ...args] = rayCommands()[0];
  const env = { PATH: `${cwd}:${process.env.PATH}`, LWS_GROUP_SIZE: '4' };
  expect((await world.sandbox.run(program, args, { cwd, env })).output).toBe(
    `ray start --head --port=6379 --disable-usage-stats\n4 looks, then --x=${AWKWARD}\n`,
  );
});

test('a second boot never reformats, nor does a boot that cannot read the disk', async () => {
  const script = StartupScript.mountDisk({ mountPath: world.sandbox.folder() });
  const boot = newHost(script);
  const boots = [await boot(), await boot(), await newHost(script, { blkid: 'exit 4' })()];
  expect(boots.map(({ status, ran }) => [status, ran('mkfs.ext4').length, ran('mount').length])).toEqual([
    [0, 1, 1],
    [0, 0, 1],
    [4, 0, 0],
  ]);
});

test('a failed step is reported, and stops the rest', async () => {
  const root = world.sandbox.folder();
  const { status, output, ran } = await newHost(StartupScript.compose(everyStep(root)), {
    gcsfuse: 'exit 7',
  })();
  expect([status, output, ran('gcloud'), existsSync(`${root}/keys`)]).toEqual([
    7,
    'startup step 3 of 6 (mount a bucket) failed with status 7\n',
    [],
    false,
  ]);
});

test('a script that runs twice in one boot mounts nothing twice', async () => {
  const boot = newHost(StartupScript.compose(everyStep(world.sandbox.folder())));
  await boot();
  const { status, ran } = await boot({ isReboot: false });
  expect([status, ran('mount'), ran('gcsfuse')]).toEqual([0, [], []]);
});

test('a writable disk is grown to its size, and a read-only one is not touched', async () => {
  const { ran } = await newHost(StartupScript.compose(everyStep(world.sandbox.folder())))();
  expect(ran('resize2fs')).toEqual([['resize2fs', DEVICE]]);
});

test('a secret waits for a gcloud that appears under /snap/bin after 30 seconds, and for its grant', async () => {
  const { status, seconds, notice } = await newHost(fetchToken(), {
    gcloud: undefined,
    'store/gcloud': `${until(300, DENIED)}\n${SECRET}`,
    sleep: `${STAND_INS.sleep}\n[ "$now" -lt 28 ] || cp "$HOST/store/gcloud" "$HOST/snap/bin"`,
  })();
  expect([status, notice]).toEqual([0, '']);
  expect(seconds).toBeLessThan(330);
});

test('gcloud is installed if it never appears', async () => {
  const { status, ran } = await newHost(fetchToken(), {
    gcloud: undefined,
    'store/gcloud': SECRET,
    snap: `${until(125, 'error: too early for operation, device not yet seeded')}\ncp "$HOST/store/gcloud" "$HOST/snap/bin"`,
  })();
  expect([status, ran('snap').at(-1), ran('gcloud').length]).toEqual([
    0,
    ['snap', 'install', 'google-cloud-cli', '--classic'],
    1,
  ]);
});

test('a grant that never comes fails after ten minutes, a missing secret at once, and a login is told', async () => {
  const denied = await newHost(fetchToken(), { gcloud: until(9999, DENIED) })();
  expect([denied.status, Math.floor(denied.seconds / 60)]).toEqual([1, 10]);
  const missing = newHost(fetchToken(), {
    gcloud: `[ -e "$HOST/made" ] || { : >"$HOST/made"; echo 'ERROR: NOT_FOUND: Secret [hf-token] not found' >&2; exit 1; }\n${SECRET}`,
  });
  expect(await missing()).toMatchObject({
    seconds: 0,
    output: expect.stringContaining('NOT_FOUND'),
    notice: expect.stringMatching(/step 1 of 1 \(fetch a secret\) failed[^]*journalctl/),
  });
  expect(await missing()).toMatchObject({ status: 0, notice: '' });
});

test('gcsfuse is installed once the NAT and the package lock allow, and mounts a folder once it is granted', async () => {
  const boot = newHost(mountData({ folder: '/cache/', gcsfuseOptions: { 'cache-dir': '/tmp/gcs' } }), {
    gcsfuse: undefined,
    'store/gcsfuse': until(
      200,
      'Error: mountWithStorageHandle: googleapi: Error 403: trainer does not have storage.objects.list access',
    ),
    lsb_release: 'echo jammy',
    curl: until(20, 'curl: (28) Failed to connect to packages.cloud.google.com port 443', 28),
    'apt-get': `${until(60, 'E: Could not get lock /var/lib/apt/lists/lock. It is held by process 812', 100)}
      [[ $1 != update || $* == *--allow-releaseinfo-change* ]] || { echo "E: Repository changed its 'Origin' value" >&2; exit 100; }
      [ "$1" = update ] || cp "$HOST/store/gcsfuse" "$HOST/bin"`,
  });
  const { status, ran, read } = await boot();
  expect([status, ran('gcsfuse').at(-1)!.slice(-4, -1)]).toEqual([
    0,
    ['--cache-dir=/tmp/gcs', '--only-dir=cache', 'data'],
  ]);
  expect(read('etc/apt/sources.list.d/gcsfuse.list')).toMatch(
    /^deb \[signed-by=\S+\] \S+ gcsfuse-jammy main\n$/,
  );
  expect((await boot()).ran('apt-get')).toEqual([]);
});

test('a secret goes to its owner, once that user exists', async () => {
  const path = join(world.sandbox.folder(), 'token');
  const { status, ran, seconds } = await newHost(
    StartupScript.fetchSecret({ secret: 'key', path, owner: 'ubuntu' }),
    {
      id: until(20, "id: 'ubuntu': no such user"),
      chown: until(20, "chown: invalid user: 'ubuntu'"),
    },
  )();
  expect([status, seconds, ran('chown')[0].slice(1, 3), readFileSync(path, 'utf8')]).toEqual([
    0,
    20,
    ['--', 'ubuntu'],
    'se cret',
  ]);
});

test("packages go into an environment, on an image that lacks venv, and a later step's pip is that one", async () => {
  const environment = join(world.sandbox.folder(), 'venv');
  const { status, ran } = await newHost(
    StartupScript.compose([StartupScript.pipInstall(['jax[tpu]'], { environment }), 'pip list']),
    {
      pip: 'echo "error: externally-managed-environment" >&2; exit 1',
      'store/pip': '',
      'apt-get': '[ "$1" = update ] || : >"$HOST/has-venv"',
      python3:
        '[ -e "$HOST/has-venv" ] || { echo "ensurepip is not available"; exit 1; }\nmkdir -p "$3/bin"; cp "$HOST/store/pip" "$3/bin"',
    },
  )();
  expect([status, ran('apt-get').at(-1)!.at(-1), ran('pip')]).toEqual([
    0,
    'python3-venv',
    [
      ['pip', 'install', 'jax[tpu]'],
      ['pip', 'list'],
    ],
  ]);
});

test.each([
  [{}, '', ['--rename-dir-limit=200000', '--metadata-cache-ttl-secs=0']],
  [{ readOnly: true }, '3.2.0', ['--metadata-cache-ttl-secs=60']],
  [{}, '2.1.0', ['--rename-dir-limit=200000']],
  [{ gcsfuseOptions: { 'config-file': '/etc/gcsfuse.yaml' } }, '', []],
  [
    { readOnly: true, gcsfuseOptions: { 'stat-cache-ttl': '5s', 'file-cache-max-size-mb': '512' } },
    '',
    [expect.stringMatching(/^--cache-dir=\/dev\/shm\/gcsfuse\/./), '--file-cache-max-size-mb=16384'],
  ],
])(
  "a mount with %j on gcsfuse %j gets %j, ahead of the user's own flags",
  async (options, version, flags) => {
    const { status, ran } = await newHost(mountData(options), { 'dpkg-query': `printf %s ${version}` })();
    const [[, ...given]] = ran('gcsfuse');
    expect([status, given.slice(0, given.indexOf('--implicit-dirs'))]).toEqual([0, flags]);
  },
);

test('an environment gets the Python that was asked for, keeps it at the next boot, and logs what pip chose', async () => {
  const environment = join(world.sandbox.folder(), 'venv');
  const programs = {
    python3: 'mkdir -p "$3/bin"; cp "$HOST/store/pip" "$3/bin"',
    'store/pip':
      '[[ $2 != uv==* ]] || cp "$HOST/store/uv" "${0%/*}"\necho "Collecting $2"; echo "Successfully installed $2"',
    'store/uv': `mkdir -p "\${@: -1}/bin"; cp "$HOST/store/pip" "\${@: -1}/bin"; cd "\${@: -1}"; : >pyvenv.cfg
      printf '#!/bin/sh\\necho Python %s.7' "\${@: -2:1}" >bin/python; chmod +x bin/python`,
  };
  const hostWith = (python) => newHost(StartupScript.pipInstall(['jax'], { environment, python }), programs);
  const boot = hostWith('3.12');
  const boots = [await boot(), await boot(), await hostWith('3.13')()];
  expect(boots.map(({ status, ran }) => [status, ran('uv').map((call) => call.slice(-4, -1))])).toEqual([
    [0, [['--allow-existing', '--python', '3.12']]],
    [0, []],
    [0, [['--clear', '--python', '3.13']]],
  ]);
  expect(boots[1].output).toBe('Successfully installed jax\n');
});

test("the user's own step has a home, and more than root's 1,024 open files", async () => {
  const { stdout } = await newHost(
    StartupScript.compose([fetchToken(), 'echo "$HOME" $(($(ulimit -Sn) > 1024))']),
  )();
  expect(stdout).toBe('/root 1\n');
});
