/**
 * Installs the tests' tools ahead of time, or with `controllers` builds the controllers. A test that runs alone gets only
 * what it needs.
 */
import { ALL_CONTROLLERS, controllerBinary, installTools } from './support/tools';

if (process.argv[2] === 'controllers') ALL_CONTROLLERS.forEach(controllerBinary);
else installTools();
