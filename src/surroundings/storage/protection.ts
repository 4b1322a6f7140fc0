/** Keeps Terraform from deleting what holds data. */
import type { TerraformResource } from 'cdktf';
import { requiredProviders } from '../../app/provider-versions';
import { version, versionRange } from '../../formats/version-range';
import { beforeSynth } from '../../terraform/dependencies';
import { mergeLifecycle } from '../../terraform/lifecycle';

/** Fails the plan of a destroy or a replacement, before anything has gone. */
export function preventDestroy(resource: TerraformResource): void {
  resource.lifecycle = mergeLifecycle(resource.lifecycle, { preventDestroy: true });
}

/** `prevent_destroy` leaves with the construct. The provider's own policy is in the state, and so outlasts it. */
export function protectAtGoogle(resource: TerraformResource, isProtected: boolean): void {
  if (isProtected) preventDestroy(resource);
  beforeSynth(resource, () => {
    const range = versionRange(requiredProviders(resource.cdktfStack).google?.version ?? '');
    if (range && range.from >= version(7, 33))
      resource.addOverride('deletion_policy', isProtected ? 'PREVENT' : 'DELETE');
  });
}
