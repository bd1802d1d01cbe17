#!/bin/sh
# Prints the address of the Debian mirror in this machine's apt sources, and fails if there is none.
# shellcheck disable=SC2016 # For apt.
apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p | grep .
