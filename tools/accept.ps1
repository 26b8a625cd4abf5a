# Tries nvpe on real Windows with default settings, and checks what Wine cannot show. It adds an account, a share, a
# policy and folders and leaves them there, so use a throwaway machine. It needs the package index, and Python 3.8 to 3.11.
#
# From an elevated prompt: powershell -ExecutionPolicy Bypass -File tools\accept.ps1 -Msi nvpe.msi
#requires -Version 5.1
#requires -RunAsAdministrator
param([Parameter(Mandatory)] [string] $Msi, [string] $Python = 'python')
$ErrorActionPreference = 'Stop'
. "$PSScriptRoot\accept\harness.ps1"

$Msi = (Resolve-Path $Msi).Path
$nvpectl = "$env:ProgramFiles\nvpe\nvpectl.exe"
$ctl = "`"$nvpectl`" --lang en"
$pipInstall = '-m pip install --disable-pip-version-check --no-cache-dir'
$dailyTask = 'nvpe daily check'
$wheel = 'ctranslate2==2.24.0'
$lab = 'C:\dev\lab'
$dll = "$lab\Lib\site-packages\ctranslate2\ctranslate2.dll"
$course = 'C:\dev\course'
$coursePython = "$course\Scripts\python.exe"

# A Python that every user can read and only admins can change.
$adminsFolder = (New-Item -ItemType Directory "$env:ProgramFiles\nvpe-accept").FullName
Copy-Item -Recurse (& $Python -c 'import sys; print(sys.base_prefix)') "$adminsFolder\python"
$basePython = "`"$adminsFolder\python\python.exe`""
Copy-Item "$PSScriptRoot\accept\job.py" $work

# Read from the file, since the service's own report is what is being tested.
function Test-WritableGpuCode {
    $start = [Text.Encoding]::GetEncoding(28591).GetString([IO.File]::ReadAllBytes($dll), 0, 4096)
    $section = $start.IndexOf('.nv_fatb', [StringComparison]::Ordinal)
    if ($section -lt 0) { throw "$dll has no GPU code" }
    ([int] $start[$section + 39] -band 0x80) -ne 0
}

Invoke-Installer "/i `"$Msi`""

Test-Step "The service patches a standard user's wheel" {
    $status = Invoke-AsAdmin "$ctl status --json" -ExitCode 0, 1 -OnlyOutput | ConvertFrom-Json
    if ($status.mode -ne 'patch') { throw "The service only audits: $($status.audit_reason)" }
    Invoke-AsStudent "$basePython -m venv $lab"
    Invoke-AsStudent "$lab\Scripts\python.exe $pipInstall --no-deps $wheel"
    Wait-Until 'the DLL is patched' { -not (Test-WritableGpuCode) }
}

Test-Step 'selftest passes' { Invoke-AsAdmin "$ctl selftest --strict" }

Test-Step 'run passes on the exit code, and explains a failure' {
    Invoke-AsStudent "$basePython -m venv $course"
    Invoke-AsStudent "$coursePython $pipInstall jinja2==3.1.4"
    Invoke-AsStudent "$ctl run $coursePython -c exit(70000)" -ExitCode 70000
    Invoke-AsStudent "$ctl run $coursePython -c `"import cv2`"" -ExitCode 1 -Prints 'opencv-python'
}

Test-Step 'run gives its command no image-load policy' { Invoke-AsStudent "$ctl run $coursePython job.py no-policy" }

Test-Step "run stops a failed command's workers, and reports its peak memory" {
    Invoke-AsStudent "$ctl run $coursePython job.py fail-with-workers" -ExitCode 1 -Prints 'stopped 2 Python', 'used up to'
}

Test-Step 'run names the module of a crash' {
    Invoke-AsStudent "$ctl run --verbose $coursePython job.py crash" -ExitCode 0xC0000005 -Prints 'native-crash', 'ntdll.dll'
}

Test-Step 'run leaves a Python running, with redirected output' {
    Invoke-AsStudent "$ctl run $coursePython job.py leave-saver piped"
    Wait-Until 'the saver has saved' { Test-Path "$work\piped" }
}

Test-Step 'run leaves a Python running, at a console' {
    Invoke-AsStudent "$ctl run $coursePython job.py leave-saver shown && $coursePython job.py sleep" -AtConsole
    Wait-Until 'the saver has saved' { Test-Path "$work\shown" }
}

Test-Step 'run reads a long line in a narrow console' {
    $name = (0..15 | ForEach-Object { "part$_" }) -join '_'
    Invoke-AsStudent "mode con cols=40 lines=10 & $ctl run $coursePython job.py fail-on-stdout $name" -AtConsole -ExitCode 1 -Prints $name
}

Test-Step 'run and doctor --run load DLLs from a share' {
    New-SmbShare -Name nvpe-accept -Path (New-Item -ItemType Directory "$work\share").FullName -FullAccess $studentName | Out-Null
    $shared = '\\localhost\nvpe-accept\venv'
    Invoke-AsStudent "$basePython -m venv $work\share\venv"
    Invoke-AsStudent "$work\share\venv\Scripts\python.exe $pipInstall ujson==5.10.0"
    Invoke-AsStudent "$ctl run $shared\Scripts\python.exe -c `"import ujson; print(ujson.__file__)`"" -Prints $shared
    Invoke-AsStudent "$ctl doctor --run $shared"
    Invoke-AsStudent "$ctl repair --yes $shared"
}

Test-Step "run starts the Store's Python while another one is running" {
    if (-not (Get-AppxPackage 'PythonSoftwareFoundation.Python.*')) { Skip-Step 'it is not installed for this account' }
    $alias = "$env:LOCALAPPDATA\Microsoft\WindowsApps\python.exe"
    $other = Start-Process $alias "$work\job.py sleep" -PassThru
    Invoke-AsAdmin "$ctl run `"$alias`" job.py fail-with-workers" -ExitCode 1 -Prints 'host-out-of-memory', 'stopped 2 Python'
    $other.WaitForExit()
}

Test-Step 'A standard user finds a broken package, repairs it and undoes that' {
    $import = "$coursePython -c `"import jinja2`""
    Invoke-AsStudent "$ctl doctor --run $course"
    Invoke-AsStudent "$coursePython -m pip uninstall --yes markupsafe"
    Invoke-AsStudent "$ctl doctor --run $course" -ExitCode 1 -Prints 'markupsafe'
    Invoke-AsStudent "$ctl repair --yes $course"
    Invoke-AsStudent $import
    Invoke-AsStudent "$ctl repair --undo --yes $course"
    Invoke-AsStudent $import -ExitCode 1
    Invoke-AsStudent "$ctl repair --yes $course"
}

Test-Step 'report works for a standard user and for an admin' {
    Invoke-AsStudent "$ctl report $course --html student.html && type student.html" -Prints $course
    Invoke-AsAdmin "$ctl report --csv admin.csv" -ExitCode 0, 1
    Invoke-AsAdmin 'type admin.csv' -Prints $lab
}

Test-Step 'The daily task updates status, and saves the report to report_to' {
    $getCheckTime = { (Invoke-AsAdmin "$ctl status --json" -ExitCode 0, 1 -OnlyOutput | ConvertFrom-Json).health_checked }
    # The installer's own trigger starts the first run, and a second start would be ignored until that has ended.
    Wait-Until 'the first check has ended' { (& $getCheckTime) -and (Get-ScheduledTask $dailyTask).State -eq 'Ready' } -Seconds 900
    $first = & $getCheckTime
    $reports = (New-Item -ItemType Directory "$adminsFolder\reports").FullName
    Invoke-AsAdmin "reg add HKLM\Software\Policies\nvpe /v report_to /d `"$reports`" /f"
    Start-ScheduledTask $dailyTask
    Wait-Until 'status has a newer result' { (& $getCheckTime) -ne $first } -Seconds 600
    $report = Get-Content -Raw "$reports\*.json" | ConvertFrom-Json
    if ($report.environments.path -notcontains $lab) { throw "The saved report does not list $lab" }
}

Test-Step "status --brief prints one line, with status's exit code" {
    $line = Invoke-AsAdmin "$ctl status --brief" -ExitCode 0, 1
    if (-not $line -or $line.Contains("`n") -or $line.Length -gt 300) { throw 'That is not one line of at most 300 characters' }
    $code = [int] ($line -match '^\d+ problems?:')
    Invoke-AsAdmin "$ctl status --brief" -ExitCode $code
    Invoke-AsAdmin "$ctl status" -ExitCode $code
}

Test-Step "An elevated doctor --run refuses a student's environment" {
    Invoke-AsAdmin "$ctl doctor --run $course" -ExitCode 4 -Prints 'elevated'
}

Test-Step 'An elevated doctor --run and repair import without admin rights' {
    $venv = "$adminsFolder\venv"
    $site = "$venv\Lib\site-packages"
    $venvPython = "`"$venv\Scripts\python.exe`""
    Invoke-AsAdmin "$basePython -m venv `"$venv`""
    Invoke-AsAdmin "$venvPython $pipInstall jinja2==3.1.4 pywin32"
    # This package can be imported only under a standard user's token.
    Copy-Item "$PSScriptRoot\accept\needs_standard_token.py" $site
    $record = (New-Item -ItemType Directory "$site\needs_standard_token-1.0.dist-info").FullName
    Set-Content "$record\METADATA" 'Metadata-Version: 2.1', 'Name: needs-standard-token', 'Version: 1.0'
    Set-Content "$record\RECORD" 'needs_standard_token.py,,'
    Invoke-AsAdmin "$venvPython -c `"import needs_standard_token`"" -ExitCode 1
    Invoke-AsAdmin "$ctl doctor --run --verbose `"$venv`"" -Prints 'needs_standard_token'
    Invoke-AsAdmin "$venvPython -m pip uninstall --yes markupsafe"
    Invoke-AsAdmin "$ctl repair --yes `"$venv`""
    Invoke-AsStudent "$venvPython -c `"import jinja2`""
}

Test-Step 'doctor --run refuses to import as SYSTEM' {
    $line = "$ctl doctor --run `"$adminsFolder\venv`" 2> $work\system.txt"
    Set-Content "$work\system.cmd" -Encoding Oem -Value $line, "echo %errorlevel% > $work\system.code"
    Invoke-AsAdmin "schtasks /create /f /tn nvpe-accept /ru SYSTEM /sc once /st 00:00 /tr $work\system.cmd"
    Invoke-AsAdmin 'schtasks /run /tn nvpe-accept'
    Wait-Until 'the task has ended' { Test-Path "$work\system.code" }
    Invoke-AsAdmin 'schtasks /delete /f /tn nvpe-accept && findstr /b 4 system.code && type system.txt' -Prints 'SYSTEM account'
}

# As this account's logon would start it. Only a person can tell whether the notice appears on the screen.
$logon = Get-ItemPropertyValue 'HKLM:\Software\Microsoft\Windows\CurrentVersion\Run' nvpenotify
$notifier = Start-Process $logon.Trim('"') -PassThru

Test-Step 'A broken install is recorded as a notice only if Windows accepts notifications' {
    $own = 'C:\dev\own'
    $isRecorded = { (Invoke-AsAdmin "$ctl notices --json" -OnlyOutput | ConvertFrom-Json).notices.environment -contains $own }
    Invoke-AsAdmin "$basePython -m venv $own"
    Invoke-AsAdmin "$own\Scripts\python.exe $pipInstall --no-deps $wheel"
    Set-Content (Get-Item "$own\Lib\site-packages\ctranslate2\*.pyd").FullName 'cut short'
    if (Test-AcceptsNotifications) { return Wait-Until 'there is a notice' $isRecorded -Seconds 90 }
    Start-Sleep -Seconds 90
    if (& $isRecorded) { throw 'A notice was recorded although Windows would discard it' }
    Skip-Step 'this session accepts no notifications, and none was recorded'
}

Test-Step 'Uninstalling restores the DLL, removes the daily task and needs no reboot' {
    Invoke-Installer "/x `"$Msi`" RESTORE=1"
    if (-not $notifier.HasExited) { throw 'nvpenotify is still running' }
    if (-not (Test-WritableGpuCode)) { throw 'The DLL is still patched' }
    if (Get-ScheduledTask $dailyTask -ErrorAction SilentlyContinue) { throw 'The daily task is still registered' }
}

Exit-WithSummary
