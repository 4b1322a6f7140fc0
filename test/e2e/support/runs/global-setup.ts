import { binDirectory, fakeGcsServer, runWheels } from '../../../../scripts/support/tools';
import setUpEndToEnd from '../global-setup';

// An install blocks its process, and with it the bucket of every test that runs beside it.
export default async function setUp() {
  await setUpEndToEnd();
  (['google6', 'google7', 'shellcheck', 'gcloud'] as const).forEach(binDirectory);
  [fakeGcsServer, runWheels].forEach((install) => install());
}
