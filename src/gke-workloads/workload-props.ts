import type { ITerraformDependable } from 'cdktf';
import { identity, type ITpuBucket, type ITpuIdentity } from '../app/interfaces';
import { type ITpuNodes, tpuNodes } from '../gke/common/tpu-nodes';
import { manifestText } from '../gke/kubernetes/text';
import { dependsOn } from '../validation/meta-arguments';
import { argumentsOf, image } from '../validation/process';
import { plainFlag, type Readers, refine, word } from '../validation/readers';
import { dnsLabel, dottedName } from '../gke/kubernetes/kubernetes-names';
import { type BucketMount, mountsFields, type StorageMount } from './mounts';
import { resources, type Resources } from './resources';
import { environment, type SecretKeyRef, secrets } from './variables';

/** The props that every workload has, whatever it runs. */
export interface WorkloadOptions {
  /** The pool or the compute class. Selectors, tolerations and chips follow from it. */
  readonly runOn: ITpuNodes;
  /**
   * Environment variables. Their values arrive as written, and are kept in the JSON and the state.
   * @default - none
   */
  readonly env?: { [key: string]: string };
  /**
   * Environment variables that Kubernetes fills from Secrets, such as `{ HF_TOKEN: { name: 'hugging-face' } }`.
   * @default - none
   */
  readonly secrets?: { [key: string]: SecretKeyRef };
  /**
   * Buckets to mount.
   * @default - none
   */
  readonly mounts?: BucketMount[];
  /**
   * Storage of any kind to mount: buckets, file systems, disks and claims. A bucket here is mounted just as it is in `mounts`.
   * @default - none
   */
  readonly volumes?: StorageMount[];
  /**
   * The account that the pods act as, through Workload Identity.
   * @default - a new `TpuIdentity` if it mounts a bucket and has no team or `serviceAccountName`, and otherwise none
   */
  readonly identity?: ITpuIdentity;
  /**
   * A Kubernetes service account that exists in the namespace, in place of `identity`. No account or grant is made, so
   * the deploy takes no IAM rights.
   * @default - a job's team's, or else one that is made for `identity`
   */
  readonly serviceAccountName?: string;
  /**
   * The CPUs and memory that each pod asks for, beside all the chips of its host. It may use more.
   * @default - none; with `pathways`, 24 CPUs and 100G for the program
   */
  readonly resources?: Resources;
  /**
   * The name of its Kubernetes objects.
   * @default - the construct's id and a hash of its path
   */
  readonly name?: string;
  /**
   * The Kubernetes namespace. Without a `team` or a `serviceAccountName` it is created if it is missing. It is never deleted.
   * @default - a job's team's, or else `default`
   */
  readonly namespace?: string;
  /**
   * Whether Terraform installs the Kubernetes objects. False leaves applying `manifests` to you. The grants are made either way.
   * @default true
   */
  readonly deploy?: boolean;
  /**
   * Resources and constructs that must exist before this one.
   * @default - only its nodes, its grants and what its props refer to
   */
  readonly dependsOn?: ITerraformDependable[];
}

/** The props that `TpuJob` and `TpuService` share. */
export interface WorkloadProps extends WorkloadOptions {
  /** The container image, such as `us-docker.pkg.dev/my-project/images/maxtext:1`. */
  readonly image: string;
  /**
   * The program and its arguments. They arrive as written, with their tokens resolved: no shell reads them unless you
   * name one.
   * @default - the image's entry point
   */
  readonly command?: string[];
  /**
   * Further arguments, for `command` or for the image's entry point.
   * @default - none beside `command`, and otherwise the image's
   */
  readonly args?: string[];
}

/** A bucket that the program reads by itself, which its account is granted. No prop sets it. */
export interface Reads {
  readonly streamed?: ITpuBucket;
}

export const argumentList = argumentsOf(manifestText);

export const commandLine = refine(argumentList, (words, problems) =>
  words[0]?.trim()
    ? words
    : problems.refuse('INVALID_VALUE', words, 'Start it with a program, or leave it out.'),
);

export const workloadOptionFields: Readers<WorkloadOptions> = {
  runOn: tpuNodes,
  env: environment,
  secrets,
  ...mountsFields,
  identity,
  serviceAccountName: dottedName(253),
  resources,
  name: word,
  namespace: dnsLabel,
  deploy: plainFlag,
  dependsOn,
};

export const workloadFields: Readers<WorkloadProps> = {
  ...workloadOptionFields,
  image,
  command: commandLine,
  args: argumentList,
};

const FROM_NODES = 'It follows from runOn. Set it on the pool or the class.';

export const workloadRules = {
  required: { runOn: 'pool', image: "'us-docker.pkg.dev/my-project/images/maxtext:1'" },
  misplacedProps: {
    acceleratorType: FROM_NODES,
    cluster: FROM_NODES,
    spot: FROM_NODES,
    zone: FROM_NODES,
    nodeSelector: 'It follows from runOn. Add to it with patchPod.',
  },
};
