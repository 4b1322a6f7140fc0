/** Deploys a copy of a construct for each cell of a route's edit tables, edits them all, and records what happened. */
import { TpuValidationError } from 'cdktf-google-tpu';
import { TpuEmulator } from 'cdktf-google-tpu/testing';
import {
  type Copy,
  type Edit,
  type EditRoute,
  type EditTable,
  effectIn,
  valueFor,
} from '../../../scripts/edits/format';
import { Sandbox } from '../../../scripts/support/sandbox';
import { GoogleStandIn } from './google-stand-in';
import type { ControlPlane } from './kubernetes/control-plane';
import { Project, unwrapped } from './project';
import { RunStorage } from './runs/storage';

export interface Cell {
  readonly table: EditTable;
  readonly edit: Edit;
  readonly column: number;
  readonly id: string;
}

export function cellsOf({ tables }: EditRoute): Cell[] {
  return tables
    .flatMap((table) =>
      table.edits.flatMap((edit) => table.columns.map((_, column) => ({ table, edit, column }))),
    )
    .map((cell, index) => ({ ...cell, id: `copy${String(index).padStart(3, '0')}` }));
}

function withValue(props, [key, ...rest]: string[], value) {
  return { ...props, [key]: rest.length === 0 ? value : withValue(props?.[key], rest, value) };
}

function propsOf({ table, edit }: Cell, copy: Copy, side: 'before' | 'after') {
  const props = { ...valueFor(table.columns[copy.column].props, copy), ...valueFor(edit.given, copy) };
  return side in edit ? withValue(props, edit.prop.split('.'), valueFor(edit[side], copy)) : props;
}

// The provider sleeps for seconds after many a call, so all copies go at once.
const AT_ONCE = '-parallelism=300';

const COLLECTIONS = [
  '/apis/jobset.x-k8s.io/v1alpha2/jobsets',
  '/apis/apps/v1/deployments',
  '/apis/leaderworkerset.x-k8s.io/v1/leaderworkersets',
  '/apis/autoscaling/v2/horizontalpodautoscalers',
  '/api/v1/services',
  '/api/v1/persistentvolumeclaims',
  '/apis/cloud.google.com/v1/computeclasses',
];

export class EditRun {
  /** As the tables write them, by copy. What belongs to no copy is under `shared`. */
  readonly actions = new Map<string, string[]>();
  /** What is still planned once the edits are applied. */
  readonly leftOver = new Map<string, string[]>();
  /** What a second deploy plans when nothing was edited. */
  readonly unprompted = new Map<string, string[]>();
  /** Errors of the synth and of the plan. */
  readonly errors: string[] = [];
  /** One line of JSON for each thing that Google holds. */
  readonly held = { before: [] as string[], after: [] as string[] };
  readonly copies = new Map<string, Copy>();
  readonly google: GoogleStandIn;
  private readonly paths = new Map<string, string>();
  private project!: Project;
  private endpoints;
  private storage?: RunStorage;
  private finished?: Promise<void>;

  constructor(
    private readonly route: EditRoute,
    private readonly plane?: ControlPlane,
  ) {
    this.google = new GoogleStandIn().alreadyHas(route.existing ?? {});
    if (plane) this.google.controlPlane = plane;
  }

  /** The first call starts the run, and later ones wait for the same. */
  carryOut() {
    return (this.finished ??= this.inSandbox());
  }

  private async inSandbox() {
    const [sandbox, emulator] = [await Sandbox.open(), await TpuEmulator.start()];
    try {
      this.endpoints = { google: await this.google.start(), tpuApi: emulator.endpoint };
      if (this.route.hasObjects) {
        this.storage = new RunStorage(
          this.google,
          new URL(this.endpoints.google.storageCustomEndpoint).origin,
          1,
        );
        await this.storage.start(sandbox);
        this.endpoints.google.storageCustomEndpoint = `${this.storage.endpoint}/storage/v1/`;
      }
      this.project = new Project(sandbox, emulator);
      await this.deployAndEdit();
    } finally {
      this.google.stop();
      await this.storage?.stop();
      sandbox.close();
      await emulator.stop();
    }
  }

  private async deployAndEdit() {
    const { project } = this;
    const isRefused = ({ edit, column }: Cell) => ['refused', 'invalid'].includes(effectIn(edit, column));

    await this.write(() => false);
    await project.run('apply', AT_ONCE);
    await this.plan(this.unprompted);
    this.held.before = await this.holdings();

    await this.planRefusals(cellsOf(this.route).filter(isRefused));

    await this.write((cell) => !isRefused(cell));
    await this.plan(this.actions);
    await project.run('apply', AT_ONCE, 'plan');
    this.held.after = await this.holdings();
    await this.plan(this.leftOver);
  }

  /** An error in validation hides those of the plan, so the cells that met none are tried again without the others. */
  private async planRefusals(cells: Cell[]) {
    if (cells.length === 0) return;
    await this.write((cell) => cells.some(({ id }) => id === cell.id));
    const { output } = await this.project.start('plan', '-refresh=false').finished;
    this.errors.push(
      ...output
        .split(/^Error: /m)
        .slice(1)
        .map(unwrapped),
    );
    const unrefused = cells.filter(({ id }) => !this.errors.some((error) => error.includes(id)));
    if (unrefused.length < cells.length) await this.planRefusals(unrefused);
  }

  private async write(isEdited: (cell: Cell) => boolean) {
    await this.project.writeBare((stack) => {
      const shared = this.route.setUp(stack, this.endpoints);
      for (const cell of cellsOf(this.route)) {
        const copy = { stack, shared, id: cell.id, column: cell.column };
        this.copies.set(cell.id, copy);
        const create = (side) => cell.table.create(copy, propsOf(cell, copy, side) as never);
        try {
          create(isEdited(cell) ? 'after' : 'before');
        } catch (error) {
          if (!(error instanceof TpuValidationError) || effectIn(cell.edit, cell.column) !== 'invalid')
            throw error;
          this.errors.push(error.message);
          create('before');
        }
      }
    });
    for (const [type, resources] of Object.entries<object>(this.project.json.resource)) {
      for (const [name, config] of Object.entries(resources))
        this.paths.set(`${type}.${name}`, config['//'].metadata.path);
    }
  }

  private async plan(into: Map<string, string[]>) {
    const { actions } = await this.project.plan();
    for (const [instance, action] of Object.entries<string>(actions)) {
      const [, address, index] = /^([^[]+)(.*)$/.exec(instance)!;
      // These exist only in Terraform.
      if (/^(terraform_)?data\./.test(address)) continue;
      const [, id = 'shared', child] = /^app\/(?:(copy\d+)[-/])?(.*?)(?:-[\da-f]{8})?$/.exec(
        this.paths.get(address)!,
      )!;
      into.set(id, withAction(into.get(id) ?? [], action, child + index));
    }
  }

  /** What the cluster has, less what its controllers go on changing. */
  private async objects() {
    const lists = await Promise.all(COLLECTIONS.map((path) => this.plane?.list(path) ?? []));
    return lists.flat().map(({ metadata: { name, namespace, uid, labels, annotations }, spec }) => ({
      name,
      namespace,
      uid,
      labels,
      keptByHelm: annotations?.['helm.sh/resource-policy'],
      spec,
    }));
  }

  private async specs() {
    const { storage } = this;
    const ofBuckets = (storage ? this.google.all('b') : []).map(async ([, { name: bucket }]) => {
      const names = (await storage!.list(bucket)).filter(({ name }) => name.endsWith('.json'));
      return Promise.all(
        names.map(async ({ name }) => JSON.parse(String(await storage!.read(bucket, name)))),
      );
    });
    return (await Promise.all(ofBuckets)).flat();
  }

  private async holdings() {
    const { nodes, queuedResources } = this.project.emulator;
    const resources = [...this.google.resources].flatMap(([path, resource]) =>
      resource.bindings
        ? resource.bindings.flatMap(({ role, members }) => members.map((member) => [path, role, member]))
        : [[path, resource]],
    );
    return [...resources, ...nodes, ...queuedResources, ...(await this.objects()), ...(await this.specs())]
      .map((each) => JSON.stringify(each))
      .sort();
  }
}

/** A child that is deleted at one address and created at another is replaced too. */
function withAction(lines: string[], action: string, child: string) {
  const opposite = `${action === 'create' ? 'delete' : 'create'} ${child}`;
  const verb = action.includes(' then ') || lines.includes(opposite) ? 'replace' : action;
  return [...new Set([...lines.filter((line) => line !== opposite), `${verb} ${child}`])].sort();
}
