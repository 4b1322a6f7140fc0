/** A user, two states and a cloud, with the invariants that must hold between them. */
import { StackView } from '../../../src/cli/prune/stack-view';
import { verdictOn } from '../../../src/cli/prune/verdict';
import { nodeStatus, requestStatus } from '../../../src/tpu-api/status';
import { Cloud, isLive, stateOf } from './cloud';
import { Folder } from './folder';
import { isIn, isRunning, labelOf, nodeOf, objectionTo, partsOf, type Run } from './referee';
import { Terraform } from './terraform';

export const ZONES = ['east1-a', 'east1-b', 'west1-a'];
export const TYPES = { vm: 'tpuapi_node', request: 'tpuapi_queued_resource' };
export const SLOTS = Object.keys(TYPES);
export const MINUTE = 60_000;

function valuesOf(slot, { name, shape, note, waits, options }) {
  const node = { acceleratorType: shape, runtimeVersion: 'v2-alpha-tpuv6e', description: note };
  const capacityOptions = options?.map((option) => ({ ...option, race: option.race && slot === 'request' }));
  const own =
    slot === 'vm'
      ? node
      : { nodeSpecs: [{ node, multisliceParams: { nodeCount: 2 } }], waitUntilActive: waits };
  return {
    name: `${slot}-${name}`,
    timeouts: { create: '30m', update: '30m', delete: '10m' },
    capacityOptions,
    ...own,
  };
}

const placeOf = (tpu) =>
  `${partsOf(tpu).zone} ${tpu.spot || tpu.schedulingConfig?.spot ? 'SPOT' : 'ON_DEMAND'}`;
const placesOf = ({ options = [{ zones: [ZONES[0]] }] }: any) =>
  options.flatMap(({ zones, spot }) => zones.map((zone) => `${zone} ${spot ? 'SPOT' : 'ON_DEMAND'}`));

/** Whether the code allows the TPU's hardware in its place. */
const isAllowed = (tpu, { shape, options = [{ zones: [ZONES[0]] }] }: any) =>
  options.some(
    (option) =>
      nodeOf(tpu).acceleratorType === (option.acceleratorType ?? shape) &&
      placesOf({ options: [option] }).includes(placeOf(tpu)),
  );

export const entriesOf = ({ state }: Terraform) => state.map(({ values }) => values);
const slotOf = (tpu) => partsOf(tpu).name.split('-')[0];

export class World {
  cloud: Cloud;
  terraform: Terraform;
  /** Another state with the same names, which the provider cannot tell from ours. */
  twin: Terraform;
  /** What the user has written for each of the two constructs. */
  written: Record<string, any> = {};
  ids = { vm: 'tpu', request: 'tpu' };
  /** The creation times of TPUs that others made. */
  foreign = new Set<string>();
  /** Those of TPUs that a finished deploy handed to the user as running. */
  delivered = new Set<string>();
  /** The labels of TPUs whose only proof the user took away, by `state rm` or with the folder of a killed deploy. */
  disowned = new Set<string>();
  isTroubled = false;
  dry = new Set<string>();
  violations: string[] = [];
  private replacing?: string;
  private running?: { terraform: Terraform } & Omit<Run, 'doomed'>;
  /** The label of every create that our state has sent. */
  private readonly sent = new Set<string>();

  constructor({ maxRetries, ...readings }) {
    this.cloud = new Cloud(readings);
    this.terraform = Object.assign(new Terraform(this.cloud), { maxRetries });
    this.twin = new Terraform(this.cloud, 'ours', this.terraform.folder);
    this.cloud.onCall = (call) => this.watch(call);
  }

  addressOf(slot) {
    return `${TYPES[slot]}.${this.ids[slot]}`;
  }

  fits(tpu, slot) {
    const wanted = this.written[slot];
    return (
      wanted &&
      partsOf(tpu).name === `${slot}-${wanted.name}` &&
      (slot === 'vm' || nodeOf(tpu).description === wanted.note) &&
      isAllowed(tpu, wanted)
    );
  }

  private watch(call) {
    if (!this.running) return;
    const { terraform, ...run } = this.running;
    if (call.method === 'POST' && terraform === this.terraform) this.sent.add(labelOf(call.body));
    const objection = objectionTo(call, this.cloud, { ...run, doomed: terraform.doomed });
    if (objection) this.violations.push(objection);
    if (call.method === 'DELETE' && terraform === this.terraform) this.expectAskedFor(call.url);
  }

  /** The plan itself could be wrong, so a delete is also held against what is written. */
  private expectAskedFor(url) {
    const tpu = this.cloud.tpus.find(({ name }) => url.split('?')[0].endsWith(name));
    if (!tpu) return;
    if (this.foreign.has(tpu.createTime)) this.violations.push(`${tpu.name} is someone else's`);
    const slot = slotOf(tpu);
    const isCurrent = this.terraform.entryAt(this.addressOf(slot))?.values.createTime === tpu.createTime;
    const isSuperseded = this.terraform.state.some(
      (each) => each.isDeposed && each.values.createTime === tpu.createTime,
    );
    const isAsked = [slot, 'all'].includes(this.replacing!);
    const isWanted = this.fits(tpu, slot) && !isAsked && (isCurrent || !isSuperseded);
    if (this.delivered.has(tpu.createTime) && isLive(tpu) && isWanted)
      this.violations.push(`${tpu.name} is still wanted`);
  }

  /** Of the requests of an unfinished hunt that run, the one that the state has as running, or else the first granted. */
  private get firstOfSeveralGrants() {
    const entry = this.terraform.entryAt(this.addressOf('request'))?.values;
    const grants = this.cloud.tpus.filter((tpu) => entry && isRunning(tpu) && isIn([entry], tpu));
    const grantTime = (tpu) => this.cloud.nodes.find((node) => node.queuedResource === tpu.name)!.createTime;
    const inState = grants.find(
      ({ createTime }) => entry.state === 'ACTIVE' && createTime === entry.createTime,
    );
    return (
      grants.length > 1 && (inState ?? grants.sort((a, b) => grantTime(a).localeCompare(grantTime(b)))[0])
    );
  }

  private async run(terraform: Terraform, trouble) {
    const other = terraform === this.twin ? this.terraform : this.twin;
    this.running = { terraform, own: structuredClone(entriesOf(terraform)), others: entriesOf(other) };
    const first =
      terraform === this.terraform && !this.isTroubled && !this.cloud.lagMs && this.firstOfSeveralGrants;
    const result = await terraform.deploy(trouble);
    if (first && !isIn(terraform.doomed, first) && result === 'done')
      expect(this.cloud.tpus.map(({ createTime }) => createTime)).toContain(first.createTime);
    // A call that a killed process had sent still arrives.
    await this.cloud.run(this.cloud.sleep(this.cloud.latencyMs));
    this.running = undefined;
    const isInBoth = (tpu) => [terraform, other].every((each) => isIn(entriesOf(each), tpu));
    expect(this.cloud.tpus.filter(isInBoth)).toEqual([]);
    expect(this.violations).toEqual([]);
    return result;
  }

  async deploy({ replace, ...trouble }: any = {}) {
    const { terraform, cloud } = this;
    terraform.code = Object.fromEntries(
      Object.entries(this.written).map(([slot, wanted]) => [
        this.addressOf(slot),
        { ...wanted, values: valuesOf(slot, wanted) },
      ]),
    );
    this.replacing = trouble.isDestroy ? 'all' : replace;
    const wasIdle = terraform.folder.notes.size + terraform.state.length + cloud.tpus.length === 0;
    const imports = Object.entries(terraform.code).filter(
      ([at, { importFrom }]) => importFrom && !terraform.entryAt(at),
    );
    const foreignBefore = new Set(this.foreign);
    const result = await this.run(terraform, { ...trouble, replace: replace && this.addressOf(replace) });
    for (const { values } of terraform.state)
      if (imports.some(([, each]) => each.importFrom === values.id)) this.foreign.delete(values.createTime);

    if (terraform.interruptedAt) expect(cloud.time.now - terraform.interruptedAt).toBeLessThanOrEqual(5000);
    if (trouble.isDestroy) expect(result).not.toBe('refused');
    if (result !== 'refused')
      for (const [address] of imports) expect(terraform.actions[address]).toBe('update');
    if (result !== 'refused') for (const wanted of Object.values(this.written)) delete wanted.importFrom;
    if (result === 'done' && !trouble.isDestroy) this.expectExactlyWhatIsWritten();
    const hasRoom = Object.values(this.written).every((each) =>
      placesOf(each).some((place) => !this.dry.has(place)),
    );
    const isCalm =
      !this.isTroubled && foreignBefore.size + imports.length === 0 && Object.keys(trouble).length === 0;
    if (wasIdle && hasRoom && isCalm) expect([result, terraform.said]).toEqual(['done', []]);
    return result;
  }

  async deployOrSayWhyNot(trouble = {}) {
    if ((await this.deploy(trouble)) !== 'done') throw new Error(this.terraform.said.join('\n'));
  }

  /** As `keep` does, it restores each finished entry whose TPU has ended or vanished. */
  async keep(trouble) {
    const { state } = this.terraform;
    const isDue = ({ address, values, isDeposed, isTainted, private: bytes }) =>
      !/"(observed|importedEnded)":true/.test(Buffer.from(bytes ?? '').toString()) &&
      !isDeposed &&
      !isTainted &&
      !values.pending &&
      state.filter((each) => each.address === address).length === 1 &&
      !this.cloud.tpus.some((tpu) => isLive(tpu) && isIn([values], tpu));
    const due = state.filter(isDue);
    const addresses = state.map(({ address }) => address);
    await this.run(this.terraform, { ...trouble, restores: new Set(due.map(({ values }) => values.id)) });
    expect(this.terraform.state.map(({ address }) => address)).toEqual(addresses);
  }

  /** The twin deploys one construct at our address, or destroys what it has. */
  async deployTwin(slot, wanted) {
    this.isTroubled = true;
    this.twin.code = wanted ? { [this.addressOf(slot)]: { values: valuesOf(slot, wanted) } } : {};
    await this.run(this.twin, {});
  }

  removeFromState(slot) {
    this.isTroubled = true;
    const { terraform } = this;
    terraform.state = terraform.state.filter(({ address }) => address !== this.addressOf(slot));
    this.disownWhatNoStateHas();
  }

  moveToAnotherMachine() {
    this.terraform.folder = this.twin.folder = new Folder();
    this.disownWhatNoStateHas();
  }

  private disownWhatNoStateHas() {
    const entries = entriesOf(this.terraform);
    for (const label of this.sent) {
      const tpu = this.cloud.tpus.find((each) => labelOf(each) === label);
      if (!tpu || !isIn(entries, tpu)) this.disowned.add(label);
    }
    for (const tpu of this.ours) if (!isIn(entries, tpu)) this.disowned.add(labelOf(tpu));
  }

  /** What `prune` says of a TPU that our state does not have. */
  verdictOn(tpu) {
    const { folder, state } = this.terraform;
    const stack: any = { name: 'ours', identities: ['ours'], blocks: new Map(), importIds: [] };
    const entries: any = state.map((each) => ({
      privateData: JSON.parse(Buffer.from(each.private ?? '{}').toString()),
      attributes: {},
    }));
    const [collection, status] = tpu.tpu
      ? ['queuedResources', requestStatus(tpu)]
      : ['nodes', nodeStatus(tpu)];
    const listed: any = { ...partsOf(tpu), collection, status, remote: tpu, nodes: [], label: labelOf(tpu) };
    return verdictOn(listed, [new StackView(stack, entries, [...folder.notes.values()])]);
  }

  /** `prune --yes`. */
  prune() {
    for (const tpu of this.cloud.tpus.filter((each) => !isIn(entriesOf(this.terraform), each))) {
      if (this.verdictOn(tpu)?.is !== 'orphan') continue;
      if (isLive(tpu))
        expect(isIn(entriesOf(this.twin), tpu) || this.foreign.has(tpu.createTime)).toBe(false);
      this.cloud.remove(tpu.name);
    }
  }

  get ours() {
    return this.cloud.tpus.filter(
      (tpu) => !this.foreign.has(tpu.createTime) && !isIn(entriesOf(this.twin), tpu),
    );
  }

  private isNoted(tpu) {
    return isIn([...this.terraform.folder.notes.values()], tpu);
  }

  /** Beside what the state has there is only what the user disowned, or what the deploy has named. */
  expectExactlyWhatIsWritten() {
    const entries = entriesOf(this.terraform);
    const stored = entries.map(({ id, createTime }) => [id, createTime]);
    const held = this.ours.filter((tpu) => isIn(entries, tpu));
    expect(held.map(({ name, createTime }) => [name, createTime]).sort()).toEqual(stored.sort());
    expect(stored).toHaveLength(Object.keys(this.written).length);
    for (const tpu of held) {
      const { zone, capacityType, grantedAcceleratorType } = this.terraform.entryAt(
        this.addressOf(slotOf(tpu)),
      ).values;
      expect([this.fits(tpu, slotOf(tpu)), `${zone} ${capacityType}`]).toEqual([true, placeOf(tpu)]);
      expect(grantedAcceleratorType).toBe(nodeOf(tpu).acceleratorType);
      if (isRunning(tpu)) this.delivered.add(tpu.createTime);
    }
    const said = this.terraform.said.join();
    const unexplained = this.ours.filter(
      (tpu) =>
        !isIn(entries, tpu) &&
        !this.disowned.has(labelOf(tpu)) &&
        !(this.isNoted(tpu) && said.includes(tpu.name)),
    );
    expect(unexplained).toEqual([]);
  }

  /** Whatever exists, or lands late, is in state or in the journal. What the user disowned, `prune` still lists. */
  expectNoLeak() {
    const strays = this.ours.filter(
      (tpu) => !isIn(entriesOf(this.terraform), tpu) && stateOf(tpu) !== 'DELETING',
    );
    expect(strays.filter((tpu) => !this.isNoted(tpu) && !this.disowned.has(labelOf(tpu)))).toEqual([]);
    expect(strays.filter((tpu) => this.sent.has(labelOf(tpu)) && !this.verdictOn(tpu))).toEqual([]);
  }

  /** Someone else makes the TPU that the settings describe. */
  async squat(slot, wanted) {
    const values = valuesOf(slot, { ...wanted, options: undefined });
    const path = `projects/p/locations/${ZONES[0]}/${slot === 'vm' ? 'nodes' : 'queuedResources'}/${values.name}`;
    this.cloud.time.now += 3 * MINUTE;
    if (this.cloud.tpus.some(({ name }) => name === path)) return undefined;
    const theirs = new Terraform(this.cloud, 'theirs');
    theirs.code = { [`${TYPES[slot]}.tpu`]: { values } };
    await theirs.deploy();
    this.cloud.time.now += 3 * MINUTE;
    const tpu = this.cloud.tpus.find(({ name }) => name === path);
    if (tpu && stateOf(tpu) === 'DELETING') return void this.cloud.remove(path);
    if (tpu) this.foreign.add(tpu.createTime);
    return tpu && path;
  }
}
