import { delimiter } from 'node:path';
import { binDirectory, installPackages, installTools } from '../../../scripts/support/tools';
import setUpUnitTests from '../../support/global-setup';

export default async function setUp() {
  installTools();
  installPackages();
  await setUpUnitTests();
  process.env.PATH = [binDirectory('terraform'), binDirectory('tofu'), process.env.PATH].join(delimiter);
}
