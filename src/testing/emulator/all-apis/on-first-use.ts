/** A stack may refer to a project, a bucket or an account that it does not create. In a rehearsal that exists when asked for. */
import { link } from '../google/compute';
import { GoogleApis } from '../google/google-apis';
import { collectionOf, idIn, last, projectOf, regionOf } from '../google/service';
import type { Json } from '../http';

const PLAIN = ['projects', 'serviceAccounts', 'secrets', 'repositories', 'disks', 'clusters'];

export class OnFirstUse extends GoogleApis {
  public override readonly assumesExisting = true;

  /** What a rehearsal has deleted stays so. */
  public override findOrAssume(path: string): Json | undefined {
    // A new project brings its default network and its APIs.
    if (/^projects\/[^/]+\//.test(path)) this.findOrAssume(projectOf(path));
    const fields = this.find(path) || this.removed.has(path) ? undefined : this.fieldsOf(path);
    if (fields) {
      this.alreadyHas({ [path]: fields });
      this.assumed.add(path);
    }
    return this.find(path);
  }

  private fieldsOf(path: string): Json | undefined {
    const collection = collectionOf(path);
    const project = projectOf(path);
    if (PLAIN.includes(collection)) return {};
    switch (collection) {
      case 'b':
        return { iamConfiguration: { uniformBucketLevelAccess: { enabled: true } } };
      case 'images':
        return { family: last(path) };
      case 'snapshots':
        return { diskSizeGb: '10' };
      case 'networks':
        return { autoCreateSubnetworks: true };
      case 'subnetworks':
        return { network: link(this.latestNetwork(project)), ipCidrRange: '10.128.0.0/20' };
      case 'notificationChannels':
        return { type: 'pubsub' };
      case 'filestores': {
        const location = idIn('locations', path)!;
        const tier = regionOf(location) === location ? 'REGIONAL' : 'ZONAL';
        return {
          tier,
          fileShares: [{ name: 'share', capacityGb: 1024 }],
          networks: [{ network: 'default' }],
        };
      }
      case 'lustres':
        return {
          filesystem: 'lustre',
          capacityGib: '9000',
          perUnitStorageThroughput: '1000',
          network: `${project}/global/networks/default`,
        };
      default:
        return undefined;
    }
  }

  /** A call names a subnetwork just after its network. */
  private latestNetwork(project: string): string {
    const networks = [...this.assumed].filter((each) => each.startsWith(`${project}/global/networks/`));
    return networks.at(-1) ?? `${project}/global/networks/default`;
  }
}
