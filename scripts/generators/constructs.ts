import { code, page, table } from './markdown';
import { publicSurface } from './public-surface';

/** Each class that users call, under the page that explains it. */
const GUIDES: [title: string, file: string, classes: string[]][] = [
  ['Get a TPU', 'get-a-tpu.md', ['TpuVm', 'QueuedResource', 'TpuFleet', 'TpuNode']],
  ['Compute Engine', 'compute-engine.md', ['TpuSlice']],
  ['The bundled provider', 'provider.md', ['TpuApiProvider']],
  ['Installing', 'installing.md', ['ProviderVersions', 'TpuOutputs', 'TpuProviders']],
  ['Shapes', 'shapes.md', ['Accelerator']],
  ['Private TPUs', 'private-tpus.md', ['TpuNetwork', 'TpuIdentity', 'TpuBucket', 'TpuApis']],
  ['Startup scripts', 'startup-scripts.md', ['StartupScript']],
  ['Run a job', 'runs.md', ['TpuRun']],
  ['The keeper', 'keeper.md', ['TpuKeeper']],
  ['Clusters and pools', 'gke.md', ['TpuCluster', 'TpuNodePool', 'CpuPool']],
  ['Compute classes', 'compute-classes.md', ['TpuComputeClass']],
  ['Run a job on GKE', 'gke-training.md', ['TpuJob']],
  ['Share a cluster', 'shared-cluster.md', ['TpuQueues', 'TpuTeam']],
  ['Patches, manifests and charts', 'patches.md', ['HelmChart']],
  ['Serve a model', 'gke-serving.md', ['TpuService', 'VllmService']],
  ['Storage', 'storage.md', ['TpuFileSystem', 'TpuDisk', 'TpuClaim']],
  ['Cost', 'cost.md', ['TpuReport', 'TpuBudget', 'TpuReservation']],
  ['Alerts', 'alerts.md', ['TpuAlerts']],
  ['Testing', 'testing.md', ['TpuChecks', 'TpuTesting', 'TpuEmulator']],
];

export function constructsPage(): string {
  const summaryOf = (name: string): string =>
    publicSurface()
      .find((each) => each.name === name)!
      .doc.split(/(?<=\.)\s/)[0];
  return page(
    'Constructs',
    'Your editor shows the doc of every prop, with what leaving it out does. For the same as pages, run `npm run package -- docs` in a clone, which writes the reference for TypeScript, Python and Java to `packages/docs`.',
    table(
      ['Class', 'What it is', 'Guide'],
      GUIDES.flatMap(([title, file, classes]) =>
        classes.map((name) => [code(name), summaryOf(name), `[${title}](${file})`]),
      ),
    ),
  );
}
