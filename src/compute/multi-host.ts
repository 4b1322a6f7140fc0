import type { ComputeInstanceGroupManager } from '@cdktf/provider-google/lib/compute-instance-group-manager';
import type { ComputeInstanceTemplate } from '@cdktf/provider-google/lib/compute-instance-template';
import type { ComputeResourcePolicy } from '@cdktf/provider-google/lib/compute-resource-policy';
import type { Construct } from 'constructs';
import { checkProviderVersion } from '../app/provider-versions';
import { StackChecks } from '../app/stack-checks';
import { dataDiskName } from '../formats/resource-paths';
import { version } from '../formats/version-range';
import { google } from '../terraform/bindings';
import { baseName } from '../terraform/expressions';
import { keepAttributes } from '../terraform/kept-attributes';
import { googleProviderFor } from '../terraform/providers';
import { replacementOf } from '../terraform/references';
import { addressOf } from '../terraform/stack-index';
import { timeoutsForCapacity } from '../tpu/capacity';
import { defaultAccountAt } from '../tpu/default-account';
import { bootDisk } from '../tpu/machine-props';
import { metaArguments } from '../tpu/tpu-props';
import { createWorkloadPolicy } from '../tpu/workload-policy';
import { hostConfig } from './host-config';
import type { ResolvedSlice } from './resolve-slice';
import { keepTemplateScript } from './script-changes';

interface Group {
  readonly resource: ComputeInstanceGroupManager;
  readonly template: ComputeInstanceTemplate;
  readonly policy: ComputeResourcePolicy;
}

const BULK_GROUPS = {
  from: version(7, 28),
  below: Infinity,
  reason: 'a slice of several hosts needs 7.28 or later, which can create them all at once',
  example: '~> 7.28',
};

export function createGroup(scope: Construct, slice: ResolvedSlice): Group {
  const { props, name, shape, placement } = slice;
  const template = createTemplate(scope, slice);
  keepAttributes(template, () => [defaultAccountAt(['service_account', 'email'])]);
  keepTemplateScript(scope, slice, template);
  const policy = createWorkloadPolicy(scope, props, placement, name, shape.topology!);
  // The provider would rename the policy in place, which Google does not allow. So a new template name replaces it.
  policy.lifecycle = { replaceTriggeredBy: [`${addressOf(template)}.name`] };
  const resource = new (google.ComputeInstanceGroupManager())(scope, 'Default', {
    // The provider would update the group in place, which Google does not allow for a slice.
    ...metaArguments(props, { replaceTriggeredBy: [template, policy].map(replacementOf) }),
    name,
    project: props.project,
    zone: props.zone,
    timeouts: timeoutsForCapacity(props),
    baseInstanceName: name,
    targetSize: shape.hosts,
    version: [{ instanceTemplate: template.selfLink }],
    resourcePolicies: { workloadPolicy: policy.selfLink },
    instanceLifecyclePolicy: { defaultActionOnFailure: 'DO_NOTHING' },
    waitForInstances: props.waitUntilActive,
  });
  // The bindings were generated from provider 6.50, which lacks the block.
  resource.addOverride('target_size_policy', { mode: 'BULK' });
  StackChecks.of(scope).add((review) =>
    checkProviderVersion(googleProviderFor(scope, props.provider), BULK_GROUPS, () =>
      review.problemsOf(scope),
    ),
  );
  return { resource, template, policy };
}

function createTemplate(scope: Construct, slice: ResolvedSlice): ComputeInstanceTemplate {
  const { props, image, disks, placement } = slice;
  const { description, ...host } = hostConfig(slice);
  const { size, type, kmsKey } = bootDisk(props, slice.shape);
  return new (google.ComputeInstanceTemplate())(scope, 'Template', {
    ...host,
    provider: props.provider,
    dependsOn: props.dependsOn,
    region: placement.region,
    instanceDescription: description,
    disk: [
      {
        boot: true,
        sourceImage: image,
        diskSizeGb: size,
        diskType: type,
        diskEncryptionKey: kmsKey ? { kmsKeySelfLink: kmsKey } : undefined,
      },
      // A template names a zonal disk without its path.
      ...disks.map(({ sourceDisk, mode }, index) => ({
        boot: false,
        autoDelete: false,
        source: baseName(sourceDisk),
        mode,
        deviceName: dataDiskName(index),
      })),
    ],
  });
}
