/** Whether a model can be found, and can fit. */
import { hostMemoryMib } from '../../catalog/host-memory';
import { labelOf } from '../../catalog/shapes';
import { isBelow } from '../../formats/resource-paths';
import { isKnown } from '../../terraform/tokens';
import type { MachineShape } from '../../tpu/machine-props';
import type { Problems } from '../../validation/problems';
import { isReadOnly, mountsOf } from '../mounts';
import { argumentsOf } from './vllm-command';
import type { VllmServiceProps } from './vllm-props';

export const CACHE_PATH = '/cache';
const GB_PER_GIB = 2 ** 30 / 1e9;

export function checkPaths(props: VllmServiceProps, problems: Problems): void {
  const { model, cache, env = {} } = props;
  const mounts = mountsOf(props);
  if (cache && isReadOnly({ storage: cache, mountPath: CACHE_PATH }))
    problems
      .at('cache')
      .refuse(
        'WRITABLE_DISK_SHARED',
        cache,
        'It can only be read. Mount it in volumes, and give model its path.',
      );
  if (cache && mounts.some(({ mountPath }) => mountPath === CACHE_PATH))
    problems
      .at('cache')
      .refuse('CONFLICTING_PROPS', cache, `It goes at ${CACHE_PATH}, where another mount is. Move that.`);

  const holderOf = (path: string): (typeof mounts)[number] | undefined =>
    mounts
      .filter(({ mountPath }) => isBelow(path, mountPath))
      .sort((a, b) => b.mountPath.length - a.mountPath.length)[0];
  for (const name of [
    'VLLM_XLA_CACHE_PATH',
    ...(isDownloaded(model) && !env.HF_HUB_OFFLINE ? ['HF_HOME'] : []),
  ]) {
    const holder = env[name] === undefined ? undefined : holderOf(env[name]);
    if (holder && isReadOnly(holder))
      problems
        .at('env')
        .at(name)
        .refuse(
          'CONFLICTING_PROPS',
          env[name],
          `vLLM writes there, and ${holder.mountPath} is read-only. Leave it out, and set cache.`,
        );
  }
  const mayBeMounted = holderOf(model) ?? (cache && isBelow(model, CACHE_PATH));
  if (model.startsWith('/') && !mayBeMounted && mounts.every(({ mountPath }) => isKnown(mountPath)))
    problems
      .at('model')
      .warn('MODEL_NOT_MOUNTED', model, 'No mount holds it, so the image must. Add it to volumes.');
}

const isDownloaded = (model: string): boolean => isKnown(model) && !/^(\/|gs:)/.test(model);

export function checkModelFits(props: VllmServiceProps, shape: MachineShape, root: Problems): void {
  const { modelSizeGb, model, cache, env = {} } = props;
  if (modelSizeGb === undefined) return;
  const problems = root.at('modelSizeGb');
  const command = argumentsOf(props);
  // Each copy of data parallelism has all the weights, unless the experts are spread over them.
  const copies = command.has('--enable[-_]expert[-_]parallel|-ep') ? 1 : (command.parallelSizes.data ?? 1);
  const memory = Math.floor(((shape.traits?.hbmGibPerChip ?? NaN) * shape.chips * GB_PER_GIB) / copies);
  if (modelSizeGb >= memory) {
    const each = copies > 1 ? ` for each of the ${copies} copies of data parallelism` : '';
    const remedy = `${labelOf(shape)} has ${memory} GB of memory${each}, which must also hold the requests. Use a larger slice, or quantized weights.`;
    problems.warn('MODEL_TOO_LARGE', modelSizeGb, remedy);
  }
  const room = Math.floor((hostMemoryMib(shape) / 1024 / 2) * GB_PER_GIB);
  const goesToMemory = isDownloaded(model) && !cache && !env.HF_HOME && !command.has('--download[-_]dir');
  if (goesToMemory && modelSizeGb > room)
    problems.warn(
      'MODEL_TOO_LARGE',
      modelSizeGb,
      `Each host downloads it into its memory, half of which is ${room} GB. Set cache, or put the model in a bucket.`,
    );
}
