import { installPackages, installTools } from './support/tools';

installPackages();
installTools();
