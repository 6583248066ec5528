# This script runs before each build, with cmake -P. Every launcher depends on the file
# STAMP. The script touches STAMP if an input has changed in a way that the build tool
# cannot detect. LAUNCHERS is a file that calls check_launcher() for each launcher.
cmake_policy(VERSION 3.22)

# launcher/inputs.py writes a .inputs file for each launcher. That file calls
# the next three functions.
function(mark_stale)
  file(TOUCH "${STAMP}")
  # This build may skip the launcher. The next build must not touch the stamp again.
  file(REMOVE "${stem}.inputs")
endfunction()

# The import looked for this path, and `existed` is what it found.
function(check_exists path existed)
  if((existed AND NOT EXISTS "${path}") OR (NOT existed AND EXISTS "${path}"))
    mark_stale()
  endif()
endfunction()

# Compares a file with the date, size and hash that it had when the launcher was built.
function(check_input path time size digest)
  # Launchers share most of their inputs.
  get_property(unchanged GLOBAL PROPERTY "${path} ${time} ${size} ${digest}")
  if(unchanged OR NOT EXISTS "${path}")
    return()
  endif()
  file(TIMESTAMP "${path}" time_now "%s" UTC)
  file(SIZE "${path}" size_now)
  set(digest_now "")
  if(NOT digest STREQUAL "")
    file(SHA256 "${path}" digest_now)
  endif()
  if("${time_now} ${size_now} ${digest_now}" STREQUAL "${time} ${size} ${digest}")
    set_property(GLOBAL PROPERTY "${path} ${time} ${size} ${digest}" TRUE)
  elseif("${stem}.cc" IS_NEWER_THAN "${path}")
    mark_stale()
  endif()
endfunction()

# `stem` is the launcher's generated source, without its suffix.
function(check_launcher stem)
  include("${stem}.inputs" OPTIONAL)
endfunction()

if(NOT EXISTS "${STAMP}")
  file(TOUCH "${STAMP}")
endif()
include("${LAUNCHERS}")
