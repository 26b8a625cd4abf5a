# What accept.ps1 needs to run commands as a standard user, and to go on after a step has failed.

$results = New-Object Collections.ArrayList
$work = (New-Item -ItemType Directory 'C:\nvpe-accept').FullName
icacls $work /grant '*S-1-5-32-545:(OI)(CI)M' | Out-Null
$studentName = 'student'
$studentPassword = ConvertTo-SecureString "Aa1!$(New-Guid)" -AsPlainText -Force
Add-LocalGroupMember -SID S-1-5-32-545 -Member (New-LocalUser $studentName -Password $studentPassword)

function Test-Step([string] $Name, [scriptblock] $Body) {
    Write-Host "`n=== $Name"
    $result, $reason = 'pass', ''
    try {
        & $Body | Out-Null
    } catch [OperationCanceledException] {
        $result, $reason = 'skip', $_.Exception.Message
    } catch {
        $result, $reason = 'FAIL', $_.Exception.Message
    }
    $line = "$result  $Name  $reason".Trim()
    Write-Host $line
    $results.Add($line) | Out-Null
}

function Skip-Step([string] $Reason) { throw [OperationCanceledException] "($Reason)" }

function Exit-WithSummary {
    Write-Host "`n=== Summary"
    $results | ForEach-Object { Write-Host $_ }
    if ($results -clike 'FAIL*') { exit 1 }
    exit 0
}

function Wait-Until([string] $What, [scriptblock] $Condition, [int] $Seconds = 60) {
    $deadline = (Get-Date).AddSeconds($Seconds)
    while (-not (& $Condition)) {
        if ((Get-Date) -gt $deadline) { throw "Waited $Seconds s in vain until $What" }
        Start-Sleep -Seconds 1
    }
}

# A reboot request, 3010, counts as a failure.
function Invoke-Installer([string] $Arguments) {
    $run = Start-Process msiexec -Wait -PassThru -ArgumentList "$Arguments /qn /l*v $work\msi.log"
    if ($run.ExitCode -ne 0) { throw "msiexec $Arguments exited with $($run.ExitCode). See $work\msi.log" }
}

# Runs a cmd line in $work, in a console of its own. It goes through a batch file, because Windows PowerShell mangles
# quotes in arguments, and takes any standard error for a failure. With -AtConsole, only standard error is captured.
function Invoke-Line {
    param([string] $Line, [int[]] $ExitCode = 0, [string[]] $Prints = @(), [switch] $AtConsole, [switch] $OnlyOutput, [switch] $AsStudent)
    $stem = "$work\$(New-Guid)"
    $redirection = "> $stem.txt 2>&1"
    if ($AtConsole) { $redirection = "2> $stem.txt" }
    if ($OnlyOutput) { $redirection = "> $stem.txt" }
    Set-Content "$stem.cmd" -Encoding Oem -Value "@call :line $redirection", '@exit %errorlevel%', ':line', "@$Line"
    $options = @{ FilePath = $env:ComSpec; ArgumentList = "/d /c $stem.cmd"; WorkingDirectory = $work; PassThru = $true }
    if ($AsStudent) {
        $options.Credential = New-Object pscredential $studentName, $studentPassword
        $options.LoadUserProfile = $true
        # The student may inherit our variables, and must not be sent to our own folders.
        $variables = 'TEMP', 'TMP', 'LOCALAPPDATA', 'APPDATA' | ForEach-Object { "@set $_=$work\student" }
        New-Item -Force -ItemType Directory "$work\student" | Out-Null
        Set-Content "$stem.cmd" -Encoding Oem -Value ($variables + (Get-Content "$stem.cmd" -Encoding Oem))
    }
    # -Wait would also wait for whatever the line leaves running. Without a handle taken now, the exit code is lost.
    $process = Start-Process @options
    $process.Handle | Out-Null
    if (-not $process.WaitForExit(600000)) { $process.Kill(); throw "$Line did not end within 10 minutes" }
    $text = (Get-Content "$stem.txt" -Encoding UTF8) -join "`n"
    Write-Host "> $Line`n$text"
    if ($ExitCode -notcontains $process.ExitCode) { throw "$Line exited with $($process.ExitCode)" }
    foreach ($words in $Prints) {
        if (($text -replace '\s+', ' ') -notmatch [regex]::Escape($words)) { throw "$Line did not print: $words" }
    }
    $text
}

function Invoke-AsAdmin { Invoke-Line @args }
function Invoke-AsStudent { Invoke-Line @args -AsStudent }

function Test-AcceptsNotifications {
    $shell = Add-Type -PassThru -Namespace Accept -Name Shell -MemberDefinition @'
[DllImport("shell32.dll")] public static extern int SHQueryUserNotificationState(out int state);
'@
    $state = 0
    $shell::SHQueryUserNotificationState([ref] $state) -ne 0 -or $state -eq 5 -or $state -eq 7
}
