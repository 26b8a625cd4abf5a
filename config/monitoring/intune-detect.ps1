# A detection script for Intune's Remediations, for Windows PowerShell 5.1. Run it in system context.
# Intune shows the last line of output, and takes any standard error for a failure of the script.

# Intune starts a 32-bit PowerShell by default, where ProgramFiles is the x86 folder.
$programs = $env:ProgramW6432
if (-not $programs) { $programs = $env:ProgramFiles }
$nvpectl = Join-Path (Join-Path $programs 'nvpe') 'nvpectl.exe'

if (-not (Test-Path -LiteralPath $nvpectl)) {
    Write-Output 'nvpe is not installed.'
    exit 1
}
try {
    $line = & $nvpectl status --brief --lang en 2>$null
} catch {
    Write-Output "nvpectl could not be started: $($_.Exception.Message -replace '\s+', ' ')"
    exit 1
}
$code = $LASTEXITCODE
if (-not $line) { $line = "nvpectl exited with $code and no output. This script needs nvpe 3.0 or later." }
Write-Output "$line"
if ($code -ne 0) { exit 1 }
exit 0
