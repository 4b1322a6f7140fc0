const js = require('@eslint/js');
const tseslint = require('typescript-eslint');

// A folder imports only from earlier layers, never from its own layer's other folders.
const LAYERS = [
  ['formats'],
  ['contract'],
  ['catalog'],
  ['terraform'],
  ['validation'],
  ['app'],
  ['hardware', 'surroundings'],
  ['tpu'],
  ['cloud-tpu', 'compute', 'gke'],
  ['runs', 'gke-workloads'],
  ['report'],
];
// The same inside gke/.
const GKE_LAYERS = ['common', 'kubernetes', 'node-pool', 'cluster', 'compute-class'];
// These run in processes of their own, without cdktf.
const WITHOUT_CDKTF = {
  formats: [],
  contract: ['formats'],
  catalog: ['formats', 'contract'],
  'tpu-api': ['formats', 'contract'],
  plugin: ['formats', 'contract', 'catalog', 'tpu-api'],
  cli: ['formats', 'contract', 'catalog', 'tpu-api'],
  'testing/emulator': [],
};
const FOLDERS = [...LAYERS.flat(), 'tpu-api', 'plugin', 'cli', 'testing', 'bin', 'jsii'];

const PROVIDER_INDEX = '^@cdktf.provider-[a-z-]+(.lib(.index(.js)?)?)?$';
const INDEX_MESSAGE = "A provider's index takes seconds to load: import the one resource's path.";
const NO_PROVIDER_INDEX = { regex: PROVIDER_INDEX, message: INDEX_MESSAGE };
const NO_LAZY_PROVIDER_INDEX = {
  selector: `:matches(CallExpression[callee.name='require'], ImportExpression) > Literal[value=/${PROVIDER_INDEX}/]`,
  message: INDEX_MESSAGE,
};
const TOP_LEVEL = ':matches(Program, Program > ExportNamedDeclaration) > VariableDeclaration';
const NO_MODULE_STATE = [
  `${TOP_LEVEL}[kind='let']`,
  `${TOP_LEVEL} > VariableDeclarator > NewExpression[callee.name=/^(Weak)?(Map|Set)$/][arguments.length=0]`,
].map((selector) => ({
  selector,
  message: 'A second copy of the package cannot see state in a module. Keep it in a TreeState.',
}));
const PRIVATE_PARTS =
  '/^(_hasMoved|_getForEachExpression|rawOverrides|addChild|originStack|(cdktf|constructs).lib.*)$/';
const NO_PRIVATE_PARTS = {
  selector: `:matches(Identifier[name=${PRIVATE_PARTS}], Literal[value=${PRIVATE_PARTS}])`,
  message: 'Private parts of cdktf and constructs are used only in terraform/cdktf-internals.ts.',
};
const NO_CDKTF = { regex: '^(cdktf|constructs|@cdktf)(/|$)', message: 'This code runs without cdktf.' };
const NO_EAGER_BINDINGS = {
  regex: '^@cdktf/provider-',
  allowTypeImports: true,
  message: 'Load provider classes through terraform/bindings, so that they load on first use.',
};

function onlyImports(files, allowed, ...patterns) {
  const others = FOLDERS.filter((folder) => !allowed.includes(folder));
  const layering = {
    regex: `^(\\.\\./)+(${[...others, 'index'].join('|')})(/|$)|^\\.\\.(/\\.\\.)*/?$`,
    message: `This folder may import only from: ${allowed.join(', ')}.`,
  };
  return {
    files: [`src/${files}/**`],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [NO_PROVIDER_INDEX, NO_EAGER_BINDINGS, layering, ...patterns] },
      ],
    },
  };
}

const layersBelow = (folder) =>
  LAYERS.slice(
    0,
    LAYERS.findIndex((layer) => layer.includes(folder)),
  ).flat();

function gkeLayer(room, depth) {
  const above = GKE_LAYERS.slice(depth + 1);
  // A pool's props name ITpuCluster, whose addNodePool returns the pool.
  const patterns = above.map((other) => ({
    regex: `^(\\.\\./)+(gke/)?${other}/`,
    allowTypeImports: room === 'node-pool' && other === 'cluster',
    message: `In gke/, ${room}/ may import only from the folders before it: ${GKE_LAYERS.join(', ')}.`,
  }));
  return onlyImports(`gke/${room}`, ['gke', ...layersBelow('gke')], ...patterns);
}

module.exports = tseslint.config(
  { ignores: ['dist', 'cdktf.out', 'coverage'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'no-restricted-imports': ['error', { patterns: [NO_PROVIDER_INDEX] }],
      'no-restricted-syntax': ['error', NO_LAZY_PROVIDER_INDEX],
    },
  },
  {
    files: ['src/**'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'no-restricted-syntax': ['error', NO_LAZY_PROVIDER_INDEX, ...NO_MODULE_STATE, NO_PRIVATE_PARTS],
    },
  },
  {
    files: ['src/terraform/cdktf-internals.ts'],
    rules: { 'no-restricted-syntax': ['error', NO_LAZY_PROVIDER_INDEX, ...NO_MODULE_STATE] },
  },
  {
    files: ['src/plugin/**'],
    ignores: ['src/plugin/life-cycle/give-back.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        { property: 'startDelete', message: 'The provider deletes a TPU only through giveBack.' },
      ],
    },
  },
  ...LAYERS.flat().map((folder) => onlyImports(folder, [folder, ...layersBelow(folder)])),
  ...GKE_LAYERS.map(gkeLayer),
  onlyImports('testing', ['testing', 'validation', 'app', 'tpu']),
  ...Object.entries(WITHOUT_CDKTF).map(([folder, allowed]) =>
    onlyImports(folder, [folder, ...allowed], NO_CDKTF),
  ),
  onlyImports('cli/emulator', ['cli', 'testing'], NO_CDKTF, {
    regex: '/testing(?!/emulator/)',
    message: 'The rest of testing/ needs cdktf.',
  }),
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  {
    files: ['**/*.js'],
    languageOptions: {
      sourceType: 'commonjs',
      globals: { process: 'readonly', console: 'readonly', __dirname: 'readonly' },
    },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
);
