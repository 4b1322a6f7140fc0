import type { ComputeInstance } from '@cdktf/provider-google/lib/compute-instance';
import type { Construct } from 'constructs';
import { dataDiskName } from '../formats/resource-paths';
import { google } from '../terraform/bindings';
import { replacementOf } from '../terraform/references';
import { TerraformData } from '../terraform/terraform-data';
import { timeoutsForCapacity } from '../tpu/capacity';
import { keysThatOthersAdd } from '../tpu/host-settings';
import { bootDisk } from '../tpu/machine-props';
import { metaArguments } from '../tpu/tpu-props';
import { keepBootImage } from './boot-image';
import { hostConfig } from './host-config';
import type { ResolvedSlice } from './resolve-slice';
import { hasSupport, IGNORED_SCRIPT, scriptThatReplaces } from './script-changes';

export function createInstance(scope: Construct, slice: ResolvedSlice): ComputeInstance {
  const { props, image, disks } = slice;
  const host = hostConfig(slice);
  const { size, type, kmsKey } = bootDisk(props, slice.shape);

  // The provider would stop the VM to change these, and a TPU VM cannot be stopped.
  const { machineType, scheduling, serviceAccount, networkInterface, shieldedInstanceConfig } = host;
  const script = scriptThatReplaces(slice);
  const needsRestart = new TerraformData(scope, 'NeedsRestart', {
    machineType,
    scheduling,
    serviceAccount,
    networkInterface,
    shieldedInstanceConfig,
    script,
  });

  const instance = new (google.ComputeInstance())(scope, 'Default', {
    ...host,
    ...metaArguments(props, {
      ignoreChanges: [...keysThatOthersAdd(props), ...(script && hasSupport(props) ? [IGNORED_SCRIPT] : [])],
      replaceTriggeredBy: [replacementOf(needsRestart)],
    }),
    zone: props.zone,
    timeouts: props.flexStart ? timeoutsForCapacity(props) : props.timeouts,
    bootDisk: { initializeParams: { image, size, type }, kmsKeySelfLink: kmsKey },
    attachedDisk:
      disks.length > 0
        ? disks.map(({ sourceDisk, mode }, index) => ({
            source: sourceDisk,
            mode,
            deviceName: dataDiskName(index),
          }))
        : undefined,
  });
  keepBootImage(instance);
  return instance;
}
