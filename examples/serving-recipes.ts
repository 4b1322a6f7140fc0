/** Three of Google's published recipes for vLLM on GKE. docs/comparison.md lists how each differs from its source. */
import {
  FileSystemType,
  TpuBucket,
  TpuClaim,
  type TpuCluster,
  TpuFileSystem,
  VllmService,
} from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

// prettier-ignore
export function gemma(scope: Construct, cluster: TpuCluster): VllmService {
  const rules = [{ module_path: '.*', weight_qtype: 'float8_e4m3fn', act_qtype: 'float8_e4m3fn' }];
  return new VllmService(scope, 'gemma', {
    runOn: cluster.addNodePool('gemma', { acceleratorType: 'tpu7x-8' }),
    model: 'google/gemma-4-31B-it',
    version: 'nightly-20260604-2aaa59e-4f423bd',
    args: [
      '--data-parallel-size=4', '--seed=42', '--max-model-len=1524', '--max-num-seqs=256', '--block-size=256',
      '--max-num-batched-tokens=16384', '--no-enable-prefix-caching', '--kv-cache-dtype=fp8', '--async-scheduling',
      '--gpu-memory-utilization=0.9', '--limit-mm-per-prompt={"image":0,"video":0,"audio":0}',
      `--additional-config=${JSON.stringify({ quantization: { qwix: { rules } } })}`,
    ],
    env: { TPU_MULTIPROCESS_DP: '1', USE_BATCHED_RPA_KERNEL: '1', MODEL_IMPL_TYPE: 'flax_nnx' },
    secrets: { HF_TOKEN: { name: 'hf-secret', key: 'hf_api_token' } },
    probes: { startupFor: '30m' },
    cache: new TpuClaim(scope, 'gemma-cache', { cluster, sizeGb: 100 }),
  });
}

// prettier-ignore
export function gptOss(scope: Construct, cluster: TpuCluster): VllmService {
  const lustre = TpuFileSystem.fromExisting(scope, 'models', { name: 'models', type: FileSystemType.LUSTRE });
  return new VllmService(scope, 'gpt-oss', {
    runOn: cluster.addNodePool('gpt-oss', { acceleratorType: 'tpu7x-8', autoscaling: { maxSlices: 50 } }),
    model: '/cache/gpt-oss-120b',
    version: 'nightly-20260316-e778980-57a314d',
    args: [
      '--data-parallel-size=4', '--max-model-len=9216', '--max-num-batched-tokens=16384', '--max-num-seqs=2048',
      '--no-enable-prefix-caching', '--load-format=runai_streamer', '--kv-cache-dtype=fp8', '--async-scheduling',
      '--gpu-memory-utilization=0.86',
    ],
    env: { TPU_BACKEND_TYPE: 'jax', MODEL_IMPL_TYPE: 'vllm' },
    cache: lustre,
    replicas: 50,
    expose: { public: true },
  });
}

// prettier-ignore
export function llama(scope: Construct, cluster: TpuCluster): VllmService {
  const mountOptions = [
    'enable-parallel-downloads:true', 'parallel-downloads-per-file:100', 'max-parallel-downloads:-1',
    'download-chunk-size-mb:10', 'max-size-mb:-1',
  ].map((option) => `file-cache:${option}`);
  return new VllmService(scope, 'llama', {
    runOn: cluster.addNodePool('llama', { acceleratorType: 'v6e-8', autoscaling: { maxSlices: 2 } }),
    model: 'meta-llama/Llama-3.1-70B',
    version: 'latest',
    args: ['--max-model-len=4096', '--download-dir=/data', '--max-num-batched-tokens=512', '--max-num-seqs=128'],
    env: { VLLM_XLA_CACHE_PATH: '/data', VLLM_USE_V1: '1' },
    secrets: { HUGGING_FACE_HUB_TOKEN: { name: 'hf-secret', key: 'hf_api_token' } },
    mounts: [{ bucket: new TpuBucket(scope, 'llama-cache'), mountPath: '/data', mountOptions }],
    autoscaling: { maxReplicas: 2, metric: 'vllm:num_requests_waiting', target: 10 },
    expose: { public: true },
  });
}
