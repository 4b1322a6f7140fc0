import type { StorageBucketObject } from '@cdktf/provider-google/lib/storage-bucket-object';
import { App, type ITerraformDependable, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { defaultName } from '../app/default-name';
import type { ITpuIdentity } from '../app/interfaces';
import { readProps } from '../app/read-props';
import { RUN_URL_KEY, RUNS_FOLDER } from '../contract/run';
import { beforeSynth, dependOnShared } from '../terraform/dependencies';
import { literal } from '../terraform/literal';
import { shellQuote } from '../terraform/shell';
import { known } from '../terraform/tokens';
import { TreeState } from '../terraform/tree-state';
import { SCRIPT_KEY } from '../tpu/host-settings';
import { checkMetadataSize } from '../validation/labels';
import { LANGUAGE } from '../validation/problem';
import type { Problems } from '../validation/problems';
import { grantAccess, identityFor } from './access';
import { bootstrap } from './bootstrap';
import { carrierOf } from './carrier';
import { readCode } from './code/read-code';
import { createObjects } from './objects';
import { runProps, type TpuRunProps } from './run-props';
import { recordRun } from './run-record';
import { policyOf } from './spec';

const NAMES_TAKEN = new TreeState<Map<string, string>>('runNames');

/**
 * A job that runs on every host of a TPU VM until it is done, through crashes, preemptions and edits.
 * @example
 * const tpu = new QueuedResource(this, 'tpu', { acceleratorType: 'v6e-16', spot: true });
 * new TpuRun(this, 'train', {
 *   runOn: tpu,
 *   bucket: new TpuBucket(this, 'bucket'),
 *   code: 'src',
 *   requirements: 'requirements.txt',
 *   command: ['python', 'train.py'],
 * });
 */
export class TpuRun extends Construct implements ITerraformDependable {
  /** The Terraform type, for cdktf's matchers such as `toHaveResource`. */
  public static readonly tfResourceType: string = 'google_storage_bucket_object';

  /** The object in the bucket that tells the hosts what to run. */
  public readonly resource: StorageBucketObject;
  /** The name by which the command knows it. */
  public readonly name: string;
  /** The run's folder in the bucket, as a `gs://` URL. */
  public readonly url: string;
  /** The URL that the job has as `TPU_RUN_CHECKPOINTS`. It stays the same over edits and attempts. */
  public readonly checkpointUrl: string;
  /** The account that the job acts as: the TPU's, or else a new one. Grant it whatever else the job reads. */
  public readonly identity: ITpuIdentity;

  constructor(scope: Construct, id: string, props: TpuRunProps) {
    super(scope, id);
    const { read, name, code, carrier, script } = readProps(this, props, runProps, (read, problems) => {
      const name = read.name ?? defaultName(this);
      const carrier = read.runOn && carrierOf(this, read, problems);
      const script = bootstrap(carrier?.host.metadata?.[SCRIPT_KEY]);
      checkMetadataSize({ ...carrier?.host.metadata, [SCRIPT_KEY]: script }, problems.at('runOn'), () =>
        problems.at('runOn'),
      );
      const code = readCode(read, App.of(this).outdir, problems);
      if (read.bucket) this.claimName(name, read, problems);
      return { read, name, code, carrier: carrier!, script };
    });
    this.name = name;
    this.url = `${read.bucket.url}/${RUNS_FOLDER}/${name}`;
    this.checkpointUrl = `${this.url}/checkpoints`;
    this.identity = identityFor(this, read, carrier);
    grantAccess(this.identity, read);
    recordRun({ run: this, bucket: read.bucket, folder: `${RUNS_FOLDER}/${name}`, identity: this.identity });

    const policy = policyOf(read, carrier);
    const { spec, runId } = createObjects(this, {
      props: read,
      name,
      code,
      policy,
      checkpoints: this.checkpointUrl,
    });
    this.resource = spec;
    beforeSynth(this, () => dependOnShared(spec, this.identity));
    // The TPU refers to none of the objects, so no change of theirs that waits for a deploy stands in the way of `keep`.
    const { metadata, serviceAccount } = carrier.host;
    carrier.resource.carryRun(
      { runUrl: this.url, runId },
      {
        metadata: { ...metadata, [SCRIPT_KEY]: script, [RUN_URL_KEY]: this.url },
        serviceAccount: { ...serviceAccount, email: this.identity.email },
      },
    );
  }

  /** A reference for `dependsOn`, which waits until the run is deployed, and not until it ends. */
  public get fqn(): string {
    return this.resource.fqn;
  }

  /** The command that follows the output of host 0. It needs no stack, and works after the TPU has gone. */
  public get logsCommand(): string {
    return `${LANGUAGE.command} logs ${this.url} --follow`;
  }

  /** The command that shows how the run is doing, from the project's folder. */
  public get statusCommand(): string {
    return `${LANGUAGE.command} status ${this.name} --stack ${literal(shellQuote(TerraformStack.of(this).node.id))}`;
  }

  private claimName(name: string, { bucket }: TpuRunProps, problems: Problems): void {
    const { root, path } = this.node;
    const taken = NAMES_TAKEN.get(root) ?? NAMES_TAKEN.set(root, new Map());
    const places = [
      `stack ${TerraformStack.of(this).node.path}`,
      `bucket ${known(bucket.bucketName) ?? bucket.node.path}`,
    ];
    const shared = places.find((place) => taken.has(`${place} ${name}`));
    if (shared) {
      const remedy = `${taken.get(`${shared} ${name}`)} has it too, in the ${shared}. Give each run its own.`;
      problems.at('name').refuse('DUPLICATE_NAME', name, remedy);
    }
    if (!problems.refused) places.forEach((place) => taken.set(`${place} ${name}`, path));
  }
}
