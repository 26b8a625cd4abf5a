; // The Event Log's message table. Ids never change; protocol/events.h lists the same ones.
; // The first string is the whole message. The others are fields for programs, and are not shown.
MessageIdTypedef=DWORD

MessageId=100
SymbolicName=NVPE_STARTED
Language=English
%1
.

MessageId=101
SymbolicName=NVPE_STOPPED
Language=English
%1
.

MessageId=102
SymbolicName=NVPE_HEARTBEAT
Language=English
%1
.

MessageId=103
SymbolicName=NVPE_SETTINGS_APPLIED
Language=English
%1
.

MessageId=104
SymbolicName=NVPE_PAUSED
Language=English
%1
.

MessageId=105
SymbolicName=NVPE_RESUMED
Language=English
%1
.

MessageId=106
SymbolicName=NVPE_OVERFLOW
Language=English
%1
.

MessageId=107
SymbolicName=NVPE_SELFTEST
Language=English
%1
.

MessageId=200
SymbolicName=NVPE_PATCHED
Language=English
%1
.

MessageId=201
SymbolicName=NVPE_RESTORED
Language=English
%1
.

MessageId=202
SymbolicName=NVPE_NEEDS_PATCH
Language=English
%1
.

MessageId=203
SymbolicName=NVPE_SKIPPED
Language=English
%1
.

MessageId=204
SymbolicName=NVPE_REPAIRED
Language=English
%1
.

MessageId=205
SymbolicName=NVPE_PROBLEM_RESOLVED
Language=English
%1
.

MessageId=300
SymbolicName=NVPE_INVALID
Language=English
%1
.

MessageId=301
SymbolicName=NVPE_FAILED
Language=English
%1
.

MessageId=302
SymbolicName=NVPE_NO_GPU_CODE
Language=English
%1
.

MessageId=303
SymbolicName=NVPE_ROOT_UNAVAILABLE
Language=English
%1
.

MessageId=304
SymbolicName=NVPE_AUDIT_ONLY
Language=English
%1
.

MessageId=305
SymbolicName=NVPE_LIMIT_REACHED
Language=English
%1
.

MessageId=306
SymbolicName=NVPE_NOT_RESTORED
Language=English
%1
.

MessageId=307
SymbolicName=NVPE_SETTINGS_WARNING
Language=English
%1
.

MessageId=308
SymbolicName=NVPE_MACHINE_PROBLEM
Language=English
%1
.

MessageId=309
SymbolicName=NVPE_ENVIRONMENT_PROBLEM
Language=English
%1
.

MessageId=400
SymbolicName=NVPE_BAD_SETTINGS
Language=English
%1
.

MessageId=401
SymbolicName=NVPE_LEDGER_PROBLEM
Language=English
%1
.

MessageId=402
SymbolicName=NVPE_FATAL
Language=English
%1
.
