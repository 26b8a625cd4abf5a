# cmake -DTOOLS=<folder of wixl> -DPROGRAMS=<folder> -DVERSION=<x.y.z> -DOUTPUT=<file> -P build-msi.cmake
set(draft "${OUTPUT}.draft")
execute_process(
  COMMAND "${TOOLS}/wixl" --arch x64 -D "Version=${VERSION}" -D "FileVersion=${VERSION}.0" -D "Programs=${PROGRAMS}"
          -o "${draft}" "${CMAKE_CURRENT_LIST_DIR}/nvpe.wxs"
  COMMAND_ERROR_IS_FATAL ANY)

# wixl drops Secure="yes". Without this row, Windows would not pass the properties to the elevated half.
set(secure "OLDER_FOUND;NEWER_FOUND;ROOTS;EXCLUDE;MODE;DISCOVER;ALLOW_UNCONFINED;NOTIFY;REPORT_TO;RESTORE")
execute_process(
  COMMAND "${TOOLS}/msibuild" "${draft}"
          -q "UPDATE `Property` SET `Value` = '${secure}' WHERE `Property` = 'SecureCustomProperties'"
  # It drops Permanent="no" too. The minus has uninstalling take the folder off PATH.
          -q "UPDATE `Environment` SET `Name` = '=-*PATH'"
  # RestoreFiles can fail the uninstall. So it runs at once, when only the service's stop has to be rolled back.
          -q "UPDATE `InstallExecuteSequence` SET `Sequence` = 1550 WHERE `Action` = 'StopServices'"
          -q "INSERT INTO `InstallExecuteSequence` (`Action`, `Condition`, `Sequence`)
              VALUES ('InstallExecute', 'RESTORE=\"1\" AND REMOVE=\"ALL\"', 1570)"
  COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${draft}" "${OUTPUT}")
