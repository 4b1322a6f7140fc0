/** Every code is public contract. The text is the code's entry in docs/codes.md. */

export const ERRORS = {
  WRONG_TYPE: 'A prop has the wrong JavaScript type.',
  UNKNOWN_PROP: 'A prop is misspelt, or belongs somewhere else.',
  UNKNOWN_FIELD:
    'A patch or a manifest has a field that its schema lacks there, and that the cluster would drop.',
  ABSTRACT_CLASS: 'A base class was constructed, which deploys nothing.',
  OTHER_STACK:
    "A provider, a trigger or a run's TPU is in another stack, or two stacks would wait for each other.",
  MISSING_PROP: 'A required prop is absent and has no default.',
  INVALID_VALUE: 'A value is empty, out of range or not one of the allowed choices.',
  LIMIT_EXCEEDED: 'A value is longer or larger than [the library takes](#limits).',
  TOKEN_NOT_ALLOWED: 'The value decides which resources or blocks exist, so it must be known at synth.',
  CONFLICTING_PROPS: 'Two props exclude each other, such as two arms of a oneof.',
  INVALID_NAME: "A name or id breaks Google's pattern for it.",
  DUPLICATE_NAME:
    'Two TPUs or requests in one project and zone, two workloads in one namespace or two runs in one bucket have the same name, written or generated.',
  INVALID_ADDRESS: "A construct id gives a Terraform address that is illegal or is another TPU's.",
  INVALID_DURATION: 'A duration has no unit, is zero or cannot be read.',
  INVALID_TIME: 'A time is not RFC 3339 with an offset, or an interval ends before it starts.',
  INVALID_CIDR: 'A block is not IPv4, has the wrong size or is off its boundary.',
  CIDR_OVERLAP: "A block overlaps another node's block, a subnetwork or another NIC's subnet.",
  DESCRIPTION_TOO_LONG: 'A description has more than 512 characters.',
  INVALID_LABEL: "A label breaks Google's rules, or there are too many.",
  INVALID_TAG: 'A network tag is not an RFC 1035 name, or there are too many.',
  INVALID_METADATA: "A metadata key is illegal, or metadata exceeds Google's size limits.",
  UNREADABLE_FILE: 'A script, a folder of code or a file in it is missing, empty or not UTF-8.',
  FILE_NOT_ON_HOST: 'A startup step reads a file that nothing puts on the hosts.',
  COMMAND_MISMATCH: "A command's port or parallel sizes disagree with its probes, its Service or its chips.",
  MISSING_SHAPE: 'Nothing says which TPU is wanted.',
  UNKNOWN_ACCELERATOR:
    'The accelerator type is mistyped, has a size that its generation lacks, or is newer than the library and lacks what it then needs.',
  SHAPE_MISMATCH: 'Accelerator type, topology and machine type disagree, or a patch disagrees with them.',
  ILLEGAL_TOPOLOGY: 'The generation has no such topology.',
  INVALID_SLICE_COUNT:
    'A multislice has fewer than 2 or more than 256 slices, or a workload more than its pool.',
  MULTISLICE_UNSUPPORTED: 'Multislice was asked of a generation before v4, or of a route that lacks it.',
  MULTISLICE_MIXED: 'A multislice request mixes accelerator types.',
  ROUTE_UNSUPPORTED:
    'This construct cannot create that hardware or carry that setting; the message names one that can.',
  WRITABLE_DISK_SHARED:
    'A read-write disk would be attached to several hosts, or a read-only one written to.',
  DISK_TYPE_UNSUPPORTED: 'The generation lacks the disk type, or the type cannot be read-only.',
  DISK_IN_OTHER_ZONE: "A disk is not in the TPU's zone.",
  NETWORK_MISMATCH: 'A file system is not on the network of the TPU that mounts it.',
  FLEX_START_LIMIT: 'Flex-start is too long, too short or not offered for the generation.',
  REGION_MISMATCH:
    'A network, reservation, key or cluster is not in the region or zone of the TPU that uses it.',
  MISSING_PROVIDER: 'The stack declares no provider that can carry the construct.',
  MISSING_PEER: 'An optional package that the construct needs is not installed.',
  AMBIGUOUS_PROVIDER: 'Several providers could carry the construct, so it needs its `provider` prop.',
  PROVIDER_CANNOT_CARRY: 'The provider has no field for a prop, which would be lost.',
  PROVIDER_VERSION: "The stack's provider version lacks a resource or block that the construct needs.",
  BACKEND_UNSUPPORTED: "A `TpuKeeper` cannot read the stack's state where its backend keeps it.",
  HOSTS_CAN_WRITE_STATE: 'The app lets hosts write where a `TpuKeeper` reads.',
  GKE_VERSION: "The cluster's or the nodes' version is older than the hardware or the feature needs.",
  HCL_UNSUPPORTED: "The stack was synthesized with `--hcl`, which corrupts a TPU's text and nested blocks.",
  QUOTA_EXCEEDED: 'The teams are guaranteed more chips than their pools hold.',
  NEVER_ADMITTED:
    "A job's pool, size, resources or priority are ones that its team's queue would never admit.",
  BUDGET_EXCEEDED: 'The TPUs below a `TpuBudget` exceed its chips or dollars.',
  BUDGET_UNKNOWN: "A `TpuBudget` cannot tell a TPU's chips or price.",
} as const;

export const WARNINGS = {
  TPU_NODE_ENDED: 'Google ended the TPU Node architecture on 2025-04-25.',
  PROVIDER_VERSION_RANGE: 'The version constraint also admits providers that cannot deploy the construct.',
  UNLISTED_ACCELERATOR: 'The catalogue does not list the accelerator.',
  UNLISTED_ZONE: 'The catalogue does not list the accelerator, or its flex-start, in the zone.',
  UNLISTED_DISK_TYPE: 'The catalogue does not know the disk type.',
  UNLISTED_SIZE: 'Google does not list a file system of that size, or only in some regions.',
  UNLISTED_ROUTE: 'Google does not document the generation on the Cloud TPU API.',
  RUNTIME_MISMATCH: 'The runtime was made for another generation, or for a single host.',
  CAPACITY_CONFLICT: 'A reservation is combined with Spot or preemptible capacity.',
  RESERVATION_OVERDRAWN: 'The TPUs that use a `TpuReservation` ask for more chips than it holds.',
  NAME_SHARED_BY_COPIES: '`count` or `forEach` makes several copies with one fixed name.',
  TEXT_NOT_NFC: 'Text is not in Unicode form NFC, and Terraform will convert it.',
  SCRIPT_LINE_ENDINGS: 'An inline script has CRLF line ends or a byte order mark, which bash cannot run.',
  SCRIPT_IS_A_PATH:
    'A startup script is only the name of a file, or installs from one, which the hosts may not have.',
  TIME_IN_THE_PAST:
    "A request's deadline has passed, so it cannot be created again, or a maintenance exclusion has ended.",
  NAME_LOOKS_LIKE_A_FLAG: 'A name starts with a dash, which gcloud reads as a flag.',
  ID_NOT_TAKEN: 'A `TpuNode` sets `id`, which the generated class has and the provider refuses.',
  BETA_CANNOT_DESTROY: 'google-beta cannot destroy an ACTIVE queued resource.',
  BETA_MISSES_PREEMPTION: 'google-beta plans no change after a TPU was preempted or failed.',
  NO_EGRESS: 'A TPU without external addresses is on a network with no known way out.',
  SUBNET_TOO_SMALL: 'A subnet has fewer addresses than the hosts placed in it.',
  POD_RANGE_TOO_SMALL: "A cluster's pod range has fewer addresses than its nodes take.",
  SYSTEM_POOL_TOO_SMALL: "A cluster's CPU nodes are too small for the JobSet controller.",
  POOL_OVERDRAWN: 'The jobs and services on a pool together ask for more slices than it has.',
  QUOTA_SPLITS_A_SLICE: "A team's guaranteed chips are not whole slices.",
  QUEUE_BYPASSED: 'A job or a service runs on a pool of the queues, outside any team.',
  GROUPS_UNKNOWN: 'A team has a group among its members, and its cluster has no `securityGroup`.',
  UNLISTED_KIND: 'The library has no schema for a kind in `addManifests`, so its fields are not checked.',
  SECRET_IN_ENV:
    'A variable that looks like a secret, or a Secret in `addManifests`, has its value in the code.',
  IDENTITY_BYPASSED:
    "A pod does not act as its `identity`: it is on the host's network, or a patch gave it another account.",
  BUCKET_IN_OTHER_REGION: 'A TPU mounts or is granted a bucket in another region, so transfer is billed.',
  STORAGE_IN_OTHER_ZONE: 'A TPU may run outside the zone of a file system or a disk that it mounts.',
  GRANT_MISSING:
    "A startup step or a job uses a bucket or a secret that the `TpuIdentity` was not granted, or that the hosts' scopes leave out; or a `TpuKeeper` cannot be granted a role.",
  NOT_KEPT: 'A `TpuKeeper` has no TPU to keep.',
  DEFAULT_ACCOUNT:
    "A `TpuKeeper` keeps a TPU that runs as the project's default account, which is often an Editor.",
  DISK_NOT_ATTACHED: "A startup step mounts a disk that is not among the TPU's data disks.",
  OLD_PYTHON: '`pipInstall` or a run asks for JAX with a Python for which there is only an old one.',
  CACHE_MAY_OVERFLOW: "A bucket's file cache has no limit, or can fill the boot disk.",
  MOUNT_OPTION_IGNORED: "GKE's driver discards one of a mount's options.",
  WAIT_TOO_SHORT: "GKE waits longer for a compute class's option than its `waitFor`.",
  PORT_NOT_SERVED: 'A shell line seems to start nothing that listens where the probes or the Service knock.',
  MODEL_TOO_LARGE:
    "A model's weights do not fit in the slice's memory, or in the hosts' when they are downloaded.",
  MODEL_NOT_MOUNTED: "A model's path is in none of the service's mounts.",
  LOGIN_MAY_EXPIRE: 'A deploy may wait for a service until its login has expired, and then cannot roll back.',
  TAINT_NOT_TOLERATED: "A patch replaced a pod's tolerations with ones that its nodes turn away.",
  NOT_WATCHED: "A `TpuAlerts` has no TPU to watch, or some of the stack's TPUs may be in another project.",
  METRICS_UNCHECKED: "A `TpuAlerts` cannot tell whether a job's cluster reports the metrics of JobSets.",
  MANIFESTS_EDITED: 'The copy that `manifests` gave was changed, which changes nothing that is deployed.',
} as const;

export type ErrorCode = keyof typeof ERRORS;
export type WarningCode = keyof typeof WARNINGS;
