import type { Construct } from 'constructs';
import { defaultRegion } from '../../app/default-location';
import { readProps } from '../../app/read-props';
import { segmentAfter } from '../../formats/resource-paths';
import { google } from '../../terraform/bindings';
import { baseName } from '../../terraform/expressions';
import { googleProviderFor } from '../../terraform/providers';
import { known } from '../../terraform/tokens';
import type { ClusterDetails } from '../common/cluster-details';
import { checkAgainstCluster, locationInPath } from '../common/locate';
import { TpuClusterBase } from './cluster-base';
import { checkClusterOptions } from './cluster-checks';
import { existingClusterProps, type ExistingClusterProps } from './cluster-props';

export class ExistingCluster extends TpuClusterBase {
  public readonly _details: ClusterDetails;

  constructor(scope: Construct, id: string, props: ExistingClusterProps) {
    super(scope, id);
    const read = readProps(this, props, existingClusterProps, (given, problems) => {
      const path = known(given.name) ?? '';
      const inPath = { project: segmentAfter('projects', path), location: locationInPath(path) };
      checkAgainstCluster(given, inPath, problems);
      const located = {
        ...given,
        project: inPath.project ?? given.project ?? googleProviderFor(this, given.provider)?.project,
        location: inPath.location ?? given.location ?? defaultRegion(this, given.provider, 'location'),
      };
      checkClusterOptions(located, problems);
      return located;
    });
    const { project, location, provider, dependsOn } = read;
    const name = baseName(read.name);
    const source = new (google.DataGoogleContainerCluster())(this, 'Default', {
      name,
      project,
      location,
      provider,
      dependsOn,
    });
    this._details = { ...read, name, source };
    this._connect();
  }
}
