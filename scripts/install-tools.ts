/** Installs every test's tools ahead of time. A test that runs alone installs only its own. */
import { installEverything } from './support/tools';

installEverything();
