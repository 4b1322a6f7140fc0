import type { ITpuStorage } from '../../app/interfaces';
import { manifestText } from '../../gke/kubernetes/text';
import { storage } from '../../surroundings/storage/kinds';
import { image } from '../../validation/process';
import { knownAtSynth, matching, number, objectOf, refine, word } from '../../validation/readers';
import { argumentList, workloadOptionFields, type WorkloadOptions } from '../workload-props';
import { misplacedInService, serviceFields, type ServiceOptions } from './service-props';

/** The props of `VllmService`. Set `version` or `image`. */
export interface VllmServiceProps extends WorkloadOptions, ServiceOptions {
  /** A Hugging Face id, a `gs://` folder, which the pods are granted and stream, or a path in one of the mounts. */
  readonly model: string;
  /**
   * The tag of the image `vllm/vllm-tpu`, such as `0.32.0` or that of a nightly build.
   * @default - `image` is required
   */
  readonly version?: string;
  /**
   * Another image that has `vllm`, and for several hosts `ray` and `bash`.
   * @default - `vllm/vllm-tpu` at `version`
   */
  readonly image?: string;
  /**
   * Further arguments of `vllm serve`, such as `--max-model-len=8192`.
   * @default - the model, the port, and tensor parallelism over the devices that any other parallelism leaves
   */
  readonly args?: string[];
  /**
   * Writable storage for downloaded weights and compiled programs, mounted at `/cache`.
   * @default - the host's memory, so each new pod downloads and compiles again
   */
  readonly cache?: ITpuStorage;
  /**
   * The size of the weights as they are loaded, in GB.
   * @default - unknown, so a model that cannot fit gets no warning
   */
  readonly modelSizeGb?: number;
}

const model = refine(word, (value, problems) => {
  const name = value
    .replace(/^(https:\/\/)?(huggingface\.co|hf\.co)\/|^hf:\/\//i, '')
    .replace(/^gs:/i, 'gs:');
  return /^(\/|gs:\/\/[^/]|[\w][\w.-]*(\/[\w.:-]+)*\/?$)/.test(name) && manifestText(name, problems)
    ? name.replace(/(?<=.)\/+$/, '')
    : problems.refuse(
        'INVALID_VALUE',
        value,
        'Pass an id such as Qwen/Qwen3-32B, a gs:// folder or an absolute path.',
      );
});

const DERIVED = 'It follows from the model and the shape. Add to it with args, or use a TpuService.';

export const vllmProps = objectOf<VllmServiceProps>(
  {
    ...workloadOptionFields,
    ...serviceFields,
    model,
    version: refine(matching(/^\w[\w.-]{0,120}$/, "the image's tag, such as 0.32.0"), (tag) =>
      tag.replace(/^v?(?=\d+\.\d)/i, 'v'),
    ),
    image,
    args: argumentList,
    cache: storage,
    modelSizeGb: knownAtSynth(number(0.001)),
  },
  {
    required: { runOn: 'pool', model: "'Qwen/Qwen3-32B'" },
    misplacedProps: {
      ...misplacedInService,
      command: DERIVED,
      workerCommand: DERIVED,
      readinessPath: 'It is /health.',
    },
  },
);
