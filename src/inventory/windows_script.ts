/**
 * Lists a Windows system as CycloneDX. It keeps to what PowerShell 5.1 and 7 both have, calls no program, and is all
 * ASCII, as is its output, so that no code page can change either.
 */
export const WINDOWS_SCRIPT = String
  .raw`# Lists this computer's Windows build and installed programs for Redoubt. It only reads the registry.
#
#   powershell -NoProfile -ExecutionPolicy Bypass -File redoubt-collect.ps1 > inventory.cdx.json
#
# Run it as an administrator to include the programs of other users who are signed in.
$ErrorActionPreference = 'Stop'

if ($env:PROCESSOR_ARCHITEW6432) {
    throw 'A 32-bit PowerShell cannot see 64-bit programs. Run this in the 64-bit one.'
}

$computer = "$env:COMPUTERNAME"
$components = @()
$unread = @()

# Some installers pad their values with zero characters.
function Get-Text($value) {
    ("$value" -replace '\x00.*').Trim()
}

function New-Component($type, $vendor, $name, $version, $key) {
    $component = [ordered]@{ type = $type; name = $name }
    if ($version) { $component.version = $version }
    if ($vendor) { $component.publisher = $vendor }
    if ($computer) { $component.properties = @(@{ name = 'redoubt:host'; value = $computer }) }
    $component.evidence = @{ occurrences = @(@{ location = "$key" }) }
    $component
}

function New-Unread($key, $failure) {
    @{ name = "redoubt:unread:$key"; value = "$($failure.Exception.Message)" }
}

$windowsKey = 'HKLM:\SOFTWARE\Microsoft\Windows NT\CurrentVersion'
$windows = Get-ItemProperty -Path $windowsKey
$build = Get-Text $windows.CurrentBuildNumber
$product = (Get-Text $windows.ProductName) -replace '^Microsoft '
# The registry of Windows 11 still says Windows 10.
if ([int]$build -ge 22000) { $product = $product -replace '^Windows 10', 'Windows 11' }
$version = "$($windows.CurrentVersion).$build"
if ($windows.CurrentMajorVersionNumber) {
    $version = "$($windows.CurrentMajorVersionNumber).$([int]$windows.CurrentMinorVersionNumber).$build"
}
if ($null -ne $windows.UBR) { $version += ".$($windows.UBR)" }
$components += New-Component 'operating-system' 'Microsoft' "Microsoft $product" $version $windowsKey

$hives = @('HKLM:', 'HKCU:')
foreach ($user in @(Get-ChildItem -Path 'Registry::HKEY_USERS' -ErrorAction SilentlyContinue)) {
    if ($user.PSChildName -match '^S-1-(5-21|12-1)-[\d-]+$') { $hives += "Registry::HKEY_USERS\$($user.PSChildName)" }
}

foreach ($hive in $hives) {
    foreach ($software in 'SOFTWARE', 'SOFTWARE\WOW6432Node') {
        $uninstall = "$hive\$software\Microsoft\Windows\CurrentVersion\Uninstall"
        $keys = @()
        try {
            if (Test-Path -Path $uninstall) { $keys = @(Get-ChildItem -Path $uninstall) }
        } catch {
            $unread += New-Unread $uninstall $_
        }
        foreach ($key in $keys) {
            $location = "$uninstall\$($key.PSChildName)"
            try {
                $program = Get-ItemProperty -LiteralPath $key.PSPath
                $name = Get-Text $program.DisplayName
                # An entry with a parent is an update of that program.
                if ($name -and -not $program.ParentKeyName) {
                    $vendor = Get-Text $program.Publisher
                    $components += New-Component 'application' $vendor $name (Get-Text $program.DisplayVersion) $location
                }
            } catch {
                $unread += New-Unread $location $_
            }
        }
    }
}

$document = [ordered]@{
    bomFormat = 'CycloneDX'
    specVersion = '1.6'
    version = 1
    metadata = [ordered]@{ component = [ordered]@{ type = 'device'; name = $computer }; properties = $unread }
    components = $components
}
$json = ConvertTo-Json -InputObject $document -Depth 8
while ($json -cmatch '[^\x00-\x7f]') {
    $json = $json.Replace($Matches[0], ('\u{0:x4}' -f [int][char]$Matches[0]))
}
$json
`;
