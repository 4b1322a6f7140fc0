import { delimiter } from 'node:path';
import { binDirectory } from '../../../scripts/support/tools';
import setUpUnitTests from '../../support/global-setup';

// cdktf and the command look for terraform on the PATH. Every other tool is installed by the test that asks for it.
export default async function setUp() {
  await setUpUnitTests();
  process.env.PATH = binDirectory('terraform') + delimiter + process.env.PATH;
}
