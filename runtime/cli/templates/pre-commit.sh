#!/bin/sh
# Reviews what is staged, and asks no model. `git commit --no-verify` skips it.
exec noticer run --staged --no-judge
