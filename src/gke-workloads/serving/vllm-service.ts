import type { Construct } from 'constructs';
import { nodeDetailsOf } from '../../gke/common/tpu-nodes';
import { TpuBucket } from '../../surroundings/storage/tpu-bucket';
import { bucketName } from '../../surroundings/storage/bucket-base';
import type { Problems } from '../../validation/problems';
import { atMostOne, type Reader, refine } from '../../validation/readers';
import { SHARED_MEMORY } from '../mounts';
import type { Reads } from '../workload-props';
import { startupSeconds } from './pod-life';
import type { TpuServiceProps } from './service-props';
import { TpuService } from './tpu-service';
import { CACHE_PATH, checkModelFits, checkPaths } from './vllm-checks';
import { vllmCommand } from './vllm-command';
import { vllmProps, type VllmServiceProps } from './vllm-props';

/**
 * A `TpuService` that runs vLLM. Its command, probes, parallelism, Ray cluster and caches follow from the shape and the model.
 * @example
 * const pool = new TpuCluster(this, 'cluster').addNodePool('trillium', { acceleratorType: 'v6e-16' });
 * new VllmService(this, 'llama', { runOn: pool, model: 'gs://my-weights/llama-70b', version: '0.32.0' });
 */
export class VllmService extends TpuService {
  constructor(scope: Construct, id: string, props: VllmServiceProps) {
    super(scope, id, props as TpuServiceProps);
  }

  /** @internal */
  protected override _reader(): Reader<TpuServiceProps> {
    return refine(vllmProps, (props, problems) =>
      asService(this, props, problems),
    ) as Reader<TpuServiceProps>;
  }
}

function asService(
  scope: Construct,
  props: VllmServiceProps,
  problems: Problems,
): (VllmServiceProps & TpuServiceProps & Reads) | undefined {
  const { runOn, model, version, image = `vllm/vllm-tpu:${version}`, cache, volumes = [] } = props;
  atMostOne(props, ['version', 'image'], problems);
  if (!(version ?? props.image) && !['version', 'image'].some((key) => problems.at(key).refused))
    problems
      .at('version')
      .refuse('MISSING_PROP', undefined, "Set it to the image's tag, such as '0.32.0', or set image.");
  if (!runOn || !model) return undefined;
  const { shape } = nodeDetailsOf(runOn);
  checkPaths(props, problems);
  checkModelFits(props, shape, problems);

  const caches = cache ? CACHE_PATH : SHARED_MEMORY;
  const own = {
    HF_HOME: `${caches}/huggingface`,
    VLLM_XLA_CACHE_PATH: `${caches}/xla`,
    // vLLM gives up on its own engine after ten minutes.
    VLLM_ENGINE_READY_TIMEOUT_S: `${startupSeconds(props)}`,
    ...(shape.hosts > 1 && { TPU_MULTIHOST_BACKEND: 'ray' }),
  };
  const notSecret = Object.entries(own).filter(([name]) => !Object.hasOwn(props.secrets ?? {}, name));
  const inUrl = /^gs:\/\/([^/]+)/.exec(model)?.[1];
  const bucket = inUrl && bucketName(inUrl, problems.at('model'));
  return {
    ...props,
    ...vllmCommand(props, shape, problems.at('args')),
    image,
    env: { ...Object.fromEntries(notSecret), ...props.env },
    readinessPath: '/health',
    probes: { restartAfter: '5m', ...props.probes },
    volumes:
      cache && !problems.at('cache').refused
        ? [...volumes, { storage: cache, mountPath: CACHE_PATH }]
        : volumes,
    streamed: bucket ? TpuBucket.fromName(scope, 'Model', bucket) : undefined,
  };
}
